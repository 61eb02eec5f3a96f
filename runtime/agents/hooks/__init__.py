"""Answers the hook events of agent clients."""
