"""Finds the apps of a repository, and renders them on demand."""
