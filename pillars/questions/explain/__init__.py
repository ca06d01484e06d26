"""`pillars explain`."""
