"""Finding the roots, and all that they produce."""
