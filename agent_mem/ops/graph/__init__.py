"""The Graphiti backend. Callers import it only when `memory.backend` is graphiti."""
