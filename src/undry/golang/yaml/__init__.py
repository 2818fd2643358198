"""YAML as go-yaml and Kubernetes read and write it."""
