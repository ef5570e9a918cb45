"""Teachers, which turn the training games into lessons."""
