"""What one check may use, in a notebook and in the grader alike."""

CHECK_SECONDS = 30
CHECK_MEMORY_MB = 2048
