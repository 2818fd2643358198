"""Mutates valid manifests, and compares what `undry check` says of each with what a real API server says."""
