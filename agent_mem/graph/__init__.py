"""The client of a Graphiti server. Nothing imports it unless that backend is in use."""
