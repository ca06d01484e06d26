"""`pillars sql`."""
