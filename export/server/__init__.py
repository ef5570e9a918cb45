"""The HTTP API and the play page, as `doublecross serve` runs them."""
