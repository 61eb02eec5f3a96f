"""The responder: a program, or an agent client without a terminal, that answers chat messages."""
