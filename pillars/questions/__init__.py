"""A folder for each question that a release answers. Its `question.py` is the way in."""
