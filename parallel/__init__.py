"""Using every core: a pool of processes, and a pool of threads. Neither knows of the game."""
