"""Filling in an ApplicationSet's templates."""
