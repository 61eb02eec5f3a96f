"""The daemon: the driver of its machine, and the work that it does while it holds the torch."""
