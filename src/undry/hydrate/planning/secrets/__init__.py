"""Secrets and generated values on a hydrated branch."""
