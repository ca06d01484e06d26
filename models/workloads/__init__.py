"""What is trained: shapes, configs and kinds of work."""
