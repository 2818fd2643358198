"""Mocks of the forges that cannot run here, each written from the service's own API reference."""
