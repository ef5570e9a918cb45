"""What a network is told of a position. Each set is defined in torch, and has a compiled twin."""
