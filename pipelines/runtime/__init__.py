"""What the steps share: the build, its provenance, the lock, downloads and progress."""
