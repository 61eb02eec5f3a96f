"""bach.db: the engine that records every transition, and the ways to read, export, replay and repair that log."""
