"""Fitting a ladder to a site's own players: their `log`, the `fit`, and its `findings`."""
