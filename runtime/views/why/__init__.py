"""`bach why`: the present state of one thing in plain words, and the events behind it. It changes nothing.

Start at `explain.py`, which finds out what kind of thing is meant.
"""
