"""Exit statuses. None is 1, which Python gives to a crash."""

ERROR = 2
NO = 3
"""The command did its work, and the answer is no."""
UNDECIDED = 4
INTERRUPTED = 130
BROKEN_PIPE = 141
