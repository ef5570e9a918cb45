"""The built-in networks on a CPU, as one compiled call for each direction."""
