from tests.changes.conftest import claude, gemini, hook_server, repository

__all__ = ["claude", "gemini", "hook_server", "repository"]
