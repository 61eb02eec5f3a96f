"""Protocol V3 in a project folder: locks, presence, handshakes, safe writes and history."""
