"""Reading hydrated branches back."""
