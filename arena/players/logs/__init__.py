"""Reading a site's results: the `reader` finds each `table` and its `cells`, and fills a `log`."""
