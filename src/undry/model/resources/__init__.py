"""Argo CD's and Helm's resources as typed data, with our additions."""
