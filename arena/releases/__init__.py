"""Whether a new release of the bots may take the place of an old one."""
