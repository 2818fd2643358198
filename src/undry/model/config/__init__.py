"""`undry.yaml`, with one module for each section."""
