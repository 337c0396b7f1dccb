"""Building the lessons, and the folders in which students and instructors work."""
