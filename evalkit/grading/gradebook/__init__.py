"""What is on record, its migrations, and all use of the tables of nbgrader."""
