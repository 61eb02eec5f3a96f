"""The daemon's work: messages between chats and this PC's agents."""
