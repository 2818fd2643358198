"""A first `undry.yaml`."""
