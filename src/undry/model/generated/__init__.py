"""Generated values: what differs between two renders of the same inputs, and how it is kept from changing."""
