"""The format of a hydrated branch."""
