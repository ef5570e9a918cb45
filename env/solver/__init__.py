"""Exact search: `values` is what callers use, and `search` its compiled core."""
