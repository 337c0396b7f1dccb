"""Downloads and platforms: whose each file is, and which attempt it belongs to."""
