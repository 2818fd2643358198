"""Values from clusters and from ApplicationValues."""
