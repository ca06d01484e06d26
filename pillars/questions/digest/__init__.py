"""The digest of a round. It only words what the tables hold."""
