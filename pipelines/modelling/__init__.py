"""The tables that come from the model."""
