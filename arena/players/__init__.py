"""Fitting a ladder to a site's own players: their `logs`, the `fit`, and its `findings`."""
