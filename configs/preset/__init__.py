"""The choices for `preset=NAME`: data only."""
