"""Choosing, rating, judging and storing a ladder's levels."""
