"""Solved positions, and what an agent's answers to them show."""
