"""Self-play PPO. It is used through `doublecross train` and `doublecross pipeline`."""
