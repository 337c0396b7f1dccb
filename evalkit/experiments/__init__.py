"""Simulations that a lesson shares with its figures and tests."""
