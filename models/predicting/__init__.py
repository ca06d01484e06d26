"""A benchmark's time for any chip and count."""
