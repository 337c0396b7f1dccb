"""Running a student's code in a process of its own, confined and within limits.

`process` and `disk` run in the supervisor. The other modules run in the forkserver and its
children, which never hold a source notebook, the seed or the gradebook.
"""
