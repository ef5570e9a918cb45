"""Results on stdout, and progress on stderr."""
