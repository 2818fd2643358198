"""A source's blocks without our additions."""
