"""The caller's credentials."""
