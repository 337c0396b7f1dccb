"""Filling in the files that a learning platform takes back."""
