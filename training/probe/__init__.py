"""Finding a bot's trick: an opening that can be learnt by heart, and that beats it."""

# Here, so that the command's help needs no torch.
MINUTES, GAMES, PAGE = 3.0, 4000, "http://127.0.0.1:8000/"
MOST_GAMES = 100_000
