"""What Pillars knows beyond the submissions, as small reviewed data files."""
