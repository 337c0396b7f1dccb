"""Downloads and platforms: whose file it is, which lesson, and which attempt counts."""
