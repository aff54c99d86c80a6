"""`reflect`: gathering what changed, and saving the conclusions."""
