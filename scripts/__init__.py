"""The `doublecross` command. Only this folder prints, exits or sees Hydra."""
