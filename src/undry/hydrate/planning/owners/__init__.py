"""Whose a path is, and what becomes of those that their apps have left."""
