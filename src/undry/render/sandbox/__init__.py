"""What a tool may read, and running it on those files alone."""
