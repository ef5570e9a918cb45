"""One file a command: its flags, one call to the library, and printing."""
