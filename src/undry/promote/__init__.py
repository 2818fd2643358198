"""Moves between hydrated branches: promoting, rolling back and holding. Nothing here renders."""
