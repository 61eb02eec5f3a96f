"""Who is calling, who is online, and their mail."""
