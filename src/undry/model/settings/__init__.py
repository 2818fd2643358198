"""Argo CD's settings, and the places where a repository states them."""
