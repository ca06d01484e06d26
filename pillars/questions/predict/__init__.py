"""`pillars predict`."""
