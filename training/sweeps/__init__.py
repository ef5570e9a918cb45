"""Judging a sweep: which of its recipes gives the stronger bots, allowing for the luck of seeds."""
