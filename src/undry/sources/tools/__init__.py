"""Finding and installing helm and kustomize."""
