"""Running as a config management plugin."""
