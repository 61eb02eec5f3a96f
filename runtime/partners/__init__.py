"""Partners: who is calling, the sessions that give callers their names, and their mail."""
