"""Players that are not trusted: outside engines, and users' own classes."""
