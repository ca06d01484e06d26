"""`pillars uplift`."""
