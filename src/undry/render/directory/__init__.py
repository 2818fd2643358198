"""Plain folders of manifests and Jsonnet."""
