"""Diagrams and reference pages, made from the machines' declarations.

`sketch` decides what a diagram shows, `dot` and `mermaid` spell it, and `pages` puts it among the tables. `route` reads
from a log the way that one instance really went. `files` is what the command calls.
"""
