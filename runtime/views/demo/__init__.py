"""The demo: two agents and a person in one repository, and two PCs that hand over the torch.

The agents follow a script. The hooks, commands and daemons are real processes, and what the demo says of them it has
read from their output, from the files or from the log.
"""
