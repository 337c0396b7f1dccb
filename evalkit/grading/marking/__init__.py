"""Marks and comments: the rules for when they count, and the workbook for entering them."""
