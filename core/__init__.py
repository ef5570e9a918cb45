"""What every other folder may use. It needs only numpy, and both distributions ship it."""
