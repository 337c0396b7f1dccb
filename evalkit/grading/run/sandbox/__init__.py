"""Running a student's code in a process of its own, confined and within limits.

`process` is the supervisor's side. `forkserver`, `child` and `confine` run on the other side, which
never holds a master, the seed or the gradebook.
"""
