"""A run's upkeep: its directory, state, record and curves, its hardware and its processes."""
