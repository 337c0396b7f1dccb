"""Finding the cause of a failure by reading and running the student's own code.

Only a check in the notebook does this. The grader has only the recorded results.
"""
