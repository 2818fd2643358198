"""What a comparison must not show."""
