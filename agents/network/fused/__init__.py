"""A network and its losses on a CPU: traced from their torch code, and run as compiled code."""
