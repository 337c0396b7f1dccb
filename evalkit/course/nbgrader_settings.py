"""What a course's nbgrader_config.py sets, so that nbgrader's own commands grade safely."""

import os
import secrets
from pathlib import Path
from typing import Any

from nbconvert.preprocessors import CSSHTMLHeaderPreprocessor
from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, GetGrades

from evalkit.course.gradebook import COURSE_ID
from evalkit.exercises.registry import COURSE_VARIABLE


class HideTests(ClearHiddenTests):
    """Remove hidden tests, and with them the tracebacks and printing that would quote them."""

    def preprocess_cell(self, cell: Any, resources: Any, cell_index: int) -> tuple[Any, Any]:
        if cell.cell_type == "code" and self.begin_test_delimeter in cell.source:
            cell.outputs = [output for output in cell.outputs if output.output_type == "error"]
            for error in cell.outputs:
                if error.ename != "CheckFailed":
                    error.update(evalue="", traceback=[f"A test failed with {error.ename}."])
        self._remove_hidden_test_region(cell)
        return cell, resources


def configure(c: Any, course: Path) -> None:
    course = course.resolve()
    c.CourseDirectory.root = str(course)
    c.CourseDirectory.course_id = COURSE_ID
    c.Exchange.root = str(course / "exchange")
    # Kernels inherit this, and `check` finds the seed and the private exercises by it.
    os.environ[COURSE_VARIABLE] = str(course)
    # nbgrader gives no points to a cell that writes to stderr, as any warning does.
    c.IgnorePattern.enabled = True
    c.IgnorePattern.pattern = ".*"
    # A test that is skipped raises no error, and so would earn its points.
    c.Execute.skip_cells_with_tag = secrets.token_hex(16)
    c.ClearMarkScheme.enforce_metadata = False
    hiding = [HideTests, ClearMarkScheme]
    c.GenerateFeedback.preprocessors = [GetGrades, *hiding, CSSHTMLHeaderPreprocessor]
