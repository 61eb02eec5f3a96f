"""The declared state machines. Pure: no I/O, no clock, no logging."""
