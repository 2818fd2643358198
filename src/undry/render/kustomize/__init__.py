"""Kustomize sources."""
