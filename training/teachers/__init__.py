"""What a run learns from beside PPO: solved positions, a search, and auxiliary losses."""
