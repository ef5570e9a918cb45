"""Who a ladder's bots play, and the table of those games."""
