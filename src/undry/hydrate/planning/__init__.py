"""From a fleet to the commits that would bring its branches up to date."""
