"""Architectures that only stored bots use. Their weights pin every detail, so change nothing."""
