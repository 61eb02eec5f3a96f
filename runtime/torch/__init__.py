"""The torch: which one daemon, across PCs, may work."""
