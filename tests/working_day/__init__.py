"""A working day: four real agent clients and a person, at once, in one repository and a worktree of it.

`day` has them make the `moves` in the project of `shop`. The `witness` notes from the disk who has really changed what,
and the `judge` compares bach's record with that. Neither imports anything of bach. To see the shares:

    pytest -n0 -s tests/working_day/test_working_day.py           # the scripted day
    pytest -n0 -s tests/working_day/test_working_day.py --long    # and three days of random moves
"""
