"""Choosing a bot for each level. None of these games counts towards a published figure."""
