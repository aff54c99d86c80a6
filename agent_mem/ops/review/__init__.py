"""Checking memory: the review page, `verify` and `reflect`."""
