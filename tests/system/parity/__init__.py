"""Cases whose answers were recorded from the real Argo CD. README.md describes their format."""
