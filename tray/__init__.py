"""The tray supervisor of the daemon."""
