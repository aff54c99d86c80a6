"""`reflect`: amem gathers the material and acts on the answer, and the agent does the thinking."""
