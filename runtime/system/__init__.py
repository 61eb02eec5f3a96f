"""What bach needs of the operating system: processes, files, paths, the clock and git. It knows no machine."""
