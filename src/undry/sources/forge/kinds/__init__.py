"""One module for each kind of forge."""
