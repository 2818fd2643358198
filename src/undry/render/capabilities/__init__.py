"""What a chart or plugin is told of its cluster: the version of Kubernetes, and its APIs."""
