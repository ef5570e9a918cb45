"""Learning to play as someone else does: from their games, or by asking them."""
