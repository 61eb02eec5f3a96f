"""Works out whose locks and uncommitted work a shell command meets: before it runs, and after.

It prevents accidents between agents that mean no harm. It is no sandbox.
"""
