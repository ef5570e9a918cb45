"""One script for each format. None is ever changed."""
