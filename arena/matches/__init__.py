"""Matches and tournaments, and the processes that play them."""
