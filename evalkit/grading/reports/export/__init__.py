"""The files to import into a learning platform: grades and feedback."""
