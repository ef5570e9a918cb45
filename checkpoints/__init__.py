"""The shipped ladder: data only."""
