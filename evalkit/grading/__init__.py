"""Grading a class: submission, repaired notebook, confined run, gradebook, feedback."""
