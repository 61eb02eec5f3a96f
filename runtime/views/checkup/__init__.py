"""What `bach doctor` looks at. Each check reads, and changes nothing: the repairs are in `workspace/repairs.py`.

Start at `examine.py`, which runs the checks in order.
"""
