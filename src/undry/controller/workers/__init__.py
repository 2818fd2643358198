"""The processes that poll, render and push."""
