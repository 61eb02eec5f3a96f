"""The bounds on the work that one command may cause. A hook waits for the reading, and so does the agent."""

MAX_BYTES = 256 * 1024
MAX_PIPES = 2000  # `|` characters anywhere: a long pipeline costs the parser quadratic memory, past any deadline
MAX_DEPTH = 40  # of statements, substitutions, functions and wrappers inside each other
MAX_STEPS = 20_000  # statements and words, counted anew in each round of a loop
MAX_SECONDS = 1.0  # for what cannot be counted: a slow disk, or text that the parser labours over
MAX_WORD_LENGTH = MAX_BYTES

# Beyond these, only the one word is unknown.
MAX_EXPANSION = 1000  # words from one glob or one set of braces
MAX_GLOB_ENTRIES = 20_000  # folder entries looked at for one glob


class Unreadable(Exception):
    """The command cannot be parsed, or is beyond a limit."""
