"""A ladder's report, for people."""
