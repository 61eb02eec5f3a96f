"""What people are shown: the status, why something is so, the doctor's findings, diagrams and timelines.

A view gathers a model and puts it into words. A face prints it.
"""
