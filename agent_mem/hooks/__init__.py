"""`amem hook`: the front end that coding agents call. It is on every prompt's path, so it does without click."""
