"""`evalkit marks` and `evalkit export`: finishing the grades and taking them to the platform."""

import shutil
from pathlib import Path

from evalkit.course import folder, lessons
from evalkit.course.errors import CourseError
from evalkit.grading import publish
from evalkit.grading.marking import workbook
from evalkit.grading.reports.export import feedback, gradebooks


def marks(course: Path, path: Path | None = None) -> list[str]:
    """Take the marks from the workbook, if there is one, and write it afresh."""
    if path is not None and path.suffix.lower() != ".xlsx":
        raise CourseError(f"The workbook must be an .xlsx file, and {path} is not.")
    path = path or course / "marks.xlsx"
    with folder.opened(course) as db:
        store = publish.open_store(course, db)
        questions = [q for lesson in store.lessons.values() for q in lesson.questions()]
        taken = workbook.read(path, questions, store.results()) if path.exists() else []
        store.apply(taken)
        results = publish.write_all(course, store)
        if not any(item.state == "answered" for result in results for item in result.items):
            return ["There are no written answers to mark."]
        if path.exists():
            shutil.copyfile(path, path.with_suffix(".previous.xlsx"))
        workbook.write(path, questions, results)
    left = sum(item.score is None for result in results for item in result.items)
    lines = [f"Took {len(taken)} marks. Still to mark: {left}."]
    if left:
        lines.append(f"Enter points in {path}, save and close it, and run this command again.")
    return lines


def export(
    course: Path, lesson: str, gradebook: Path, out: Path, column: str | None, points: float | None
) -> list[str]:
    """Fill in a platform's gradebook file, and zip the feedback if the platform takes it back."""
    ours = [
        course.resolve() / name for name in ("grades.csv", "exercises.csv", "files.csv", "seed.txt")
    ]
    if out.suffix.lower() not in (".csv", ".tsv", ".txt", ".xls") or out.resolve() in ours:
        raise CourseError(f"--out cannot be {out}. Give a name of its own, such as filled.csv.")
    with folder.opened(course) as db:
        store = publish.open_store(course, db)
        name = lessons.select_one(store.lessons, lesson)
        results = [result for result in publish.write_all(course, store) if result.lesson == name]
        if not results:
            raise CourseError(f"Nothing has been graded for {name}. Run `evalkit grade` first.")
        lines = list(gradebooks.fill(gradebook, out, results, name, column, points).summary())
        if (course / "marks.xlsx").exists() and any(r.status == "needs-marking" for r in results):
            lines.append("Marks in marks.xlsx count only once `evalkit marks` has taken them in.")
        handed_in = [result for result in results if result.status != "missing"]
        if any(result.return_name for result in handed_in):
            archive = out.with_name(f"{out.stem}-feedback.zip")
            pages = [(result, publish.feedback_path(course, result)) for result in handed_in]
            left_out = feedback.feedback_zip(archive, pages)
            lines.append(f"Feedback to upload: {archive}")
            if left_out:
                lines.append(f"The platform takes no feedback file for: {', '.join(left_out)}")
    return lines
