"""A game for the page's tests."""

_LINES = """
56 22 42 10 25 39 2 38 17 34 49 8 54 48 5 31 41 1 24 19 14 44 23 18 16 46 47 28 36 37
35 57 27 58 26 3 33 30 0 29 59 50 21 55 20 15 43 11 51 52 6 53 32 7 12 45 13 40 9 4
"""
LOST = [int(line) for line in _LINES.split()]
"""Blue loses it at move 31, in the fight for control. Line 29 would win there, by 11 boxes."""
