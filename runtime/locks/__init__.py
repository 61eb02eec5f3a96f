"""Locks on files and folders: their claims, their queue, and the lock files of protocol V3."""
