"""What happens at the start, during and at the end of an agent's session."""
