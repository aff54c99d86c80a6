"""Analyses plain text: its kind, its topics and its similarity to other text."""
