"""Formats the results of operations as text for agents, as JSON, and as the review page.

A function that is named after a result, such as `merged` or `pulled`, returns the text that the command prints for it.
"""
