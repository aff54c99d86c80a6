"""`amem hook`, the front end that coding agents call. It runs on every prompt, so it avoids importing click."""
