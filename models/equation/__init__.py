"""The seconds that a sample takes: loads, layouts, and their costs."""
