"""Live play: players, games in progress, matching, and the store that keeps them."""
