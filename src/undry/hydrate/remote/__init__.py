"""The git servers that hydration reads and writes."""
