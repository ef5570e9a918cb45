"""Finding a bot's trick: an opening that can be learnt by heart, and that beats it."""
