"""Drivers, stores and commands. Only `runtime.api` is public."""
