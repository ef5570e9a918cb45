"""The Hydra configs of `train` and `pipeline`: a typed schema, and presets over it."""
