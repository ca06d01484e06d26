"""A chip as the model sees it."""
