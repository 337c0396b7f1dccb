"""The parts of one open gradebook."""

import sqlite3

from evalkit.grading.gradebook.database import Settings
from evalkit.grading.gradebook.nbgrader_tables import NbgraderTables
from evalkit.grading.gradebook.record import Record
from evalkit.grading.gradebook.submissions import Submissions


class Gradebook:
    """All parts share one connection, and nothing is stored until `commit`."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self.settings = Settings(db)
        self.record = Record(db)
        self.submissions = Submissions(db)
        self.nbgrader = NbgraderTables(db)

    def lock(self) -> None:
        """Keep the Formgrader from writing until the next commit."""
        if not self.db.in_transaction:
            self.db.execute("BEGIN IMMEDIATE")

    def commit(self) -> None:
        self.db.commit()
