"""HTTP, and the cache of downloads."""
