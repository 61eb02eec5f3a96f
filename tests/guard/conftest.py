from tests.changes.conftest import claude, gemini, repository

__all__ = ["claude", "gemini", "repository"]
