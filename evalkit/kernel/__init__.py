"""What evalkit does inside a student's kernel, apart from checking answers and drawing figures.

IPython imports this package whenever it starts, so it uses only the standard library.
"""
