"""bach.db: the engine that appends every transition, and the ways to read them back."""
