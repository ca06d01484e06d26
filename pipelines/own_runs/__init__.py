"""A user's own logs: finding them, grouping them into results, and scoring those."""
