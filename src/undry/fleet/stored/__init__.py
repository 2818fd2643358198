"""What the cache remembers of a whole fleet, so that a later run need not load the apps that a change cannot affect."""
