"""What people read: the tables, the feedback pages and the class report."""
