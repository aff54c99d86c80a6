"""One module for each command, imported only when that command is needed.

The docstring of a command's function is its help text, and its first sentence is the summary.
"""
