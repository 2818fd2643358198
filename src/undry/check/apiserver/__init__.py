"""What the API server checks in code, beyond its schemas. Every rule is a pure function from a field to refusals."""
