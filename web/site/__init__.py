"""The play page as a static site, whose bots run in the browser."""
