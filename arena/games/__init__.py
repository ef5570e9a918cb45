"""Single games: their records, their openings, and going over them with the solver."""
