"""Judging a sweep: which of its recipes gives the stronger bots, allowing for the luck of seeds."""

# Here, so that the command's help needs no torch.
AGAINST, GAMES = ("hard", "perfect@30", "orion"), 1000
