"""From measurements to a fitted model, and its storage."""
