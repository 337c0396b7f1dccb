"""Which lesson a download is for, and which file counts: rules over what is on record."""
