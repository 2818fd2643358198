"""How the API server treats an update. `diff` warns of it and `check` fails for it, so it lives below both."""
