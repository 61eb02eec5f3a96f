"""What the long-lived roles share: the loop, the instance lock, requests from other processes, and the log."""
