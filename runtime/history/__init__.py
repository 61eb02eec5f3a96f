"""Earlier contents of files, backups, and safe writes."""
