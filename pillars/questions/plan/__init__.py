"""`pillars plan`."""
