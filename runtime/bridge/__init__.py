"""The daemon: its loop, its instance lock and its log."""
