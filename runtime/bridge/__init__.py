"""The chat bridge: messages between chat services and this PC's agents."""
