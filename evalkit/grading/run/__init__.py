"""Finding the answers in a notebook, running them in the sandbox, and judging the results."""
