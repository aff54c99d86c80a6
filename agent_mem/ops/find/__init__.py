"""Searching and listing memory."""
