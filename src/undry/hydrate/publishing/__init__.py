"""Pushing a plan, at once or by way of a bundle."""
