"""Planning and rendering apps."""
