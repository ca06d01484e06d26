"""`pillars recommend`."""
