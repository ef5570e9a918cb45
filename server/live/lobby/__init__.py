"""Players, and the ways into and out of a game. Each call is one transaction, and none overlap."""
