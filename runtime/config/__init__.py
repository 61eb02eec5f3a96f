"""Settings, and the sections of config.toml."""
