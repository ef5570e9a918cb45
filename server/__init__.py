"""The HTTP API and the play page, as `doublecross-serve` and `doublecross serve` run them."""
