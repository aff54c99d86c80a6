"""Results as text for agents, and as JSON."""
