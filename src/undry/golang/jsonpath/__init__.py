"""kubectl's JSONPath."""
