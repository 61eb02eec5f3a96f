"""All that bach knows of each agent client, one file a client.

To add a client, write a subclass of `AgentClient` (client.py) in a new file, and list it in catalog.py.

Every command and hook imports this package, so it imports nothing slow. It is given the caller's environment and
folder as arguments, and never looks at those of its own process.
"""
