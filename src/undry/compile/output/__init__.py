"""Forms of compiled resources for other tools."""
