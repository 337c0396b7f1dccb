"""Deciding, for each student and lesson, which of the files handed in is the one that counts."""

import hashlib
import re
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import UTC
from pathlib import Path, PurePosixPath

from evalkit.grading.gradebook.store import UNKNOWN, Key, Record
from evalkit.grading.intake import platforms
from evalkit.grading.intake.collect import reconcile
from evalkit.grading.lesson import Lesson, normalise_whitespace
from evalkit.grading.model import Limits, Student, Upload
from evalkit.grading.run import reading
from evalkit.grading.run.repair import repair

_WRONG_LESSON = "not this assignment's lesson"
_NOTEBOOK = re.compile(r"\.(ipynb|zip)\b", re.IGNORECASE)


@dataclass(eq=False)
class _File:
    upload: Upload
    kept: str
    lesson: Lesson | None = None
    problem: str = ""
    evidence: int = 0
    is_master: bool = False
    uses: tuple["_File", ...] = ()

    @property
    def name(self) -> str:
        return self.upload.filename


def keep(course: Path, upload: Upload) -> str:
    """Copy an original into the course, under a name that other content will never take."""
    with upload.path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()[:16]
    name = re.sub(r"[^\w.() -]", "_", upload.filename)[-50:].rstrip(". ")
    kept = f"originals/{upload.student.id}/{digest}-{name}"
    if not (target := course / kept).exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(upload.path, target.with_name(".partial")).replace(target)
    return kept


class Selection:
    """Turns a download into records that are ready to be graded or that name a problem."""

    def __init__(
        self,
        course: Path,
        lessons: Mapping[str, Lesson],
        known: Mapping[Key, Record],
        limits: Limits,
        download: Path,
    ) -> None:
        self.download = download.resolve()
        #: A file that is graded on its own is the instructor's choice, and always counts.
        self.is_chosen = download.is_file() and download.suffix.lower() != ".zip"
        self.attention: list[str] = []
        self.course, self.lessons, self.known, self.limits = course, lessons, known, limits
        self.set_aside: list[tuple[str, str]] = []
        self._classmates: dict[str, list[Student]] = defaultdict(list)
        for record in known.values():
            self._classmates[record.lesson].append(record.student)

    def records(self, uploads: Iterable[Upload]) -> list[Record]:
        by_student: dict[Student, list[Upload]] = defaultdict(list)
        for upload in uploads:
            by_student[upload.student].append(upload)
        examined = {student: self._examine(own) for student, own in by_student.items()}
        for files in examined.values():
            self._drop_unopened_lessons(files)
        counts = Counter(
            n for fs in examined.values() for n in {f.lesson.name for f in fs if f.lesson}
        )
        # What the download is about, whatever the odd student handed in by mistake.
        current = {name for name, count in counts.items() if 2 * count > max(counts.values())}
        if not current and len(only := set(self._classmates) - {UNKNOWN} or self.lessons) == 1:
            current = set(only)
        return [
            record
            for student, files in examined.items()
            for record in self._of_student(student, files, sorted(current))
        ]

    def _examine(self, uploads: list[Upload]) -> list[_File]:
        files = [_File(upload, "", problem=upload.problem) for upload in uploads]
        for file in files:
            if file.upload.path.is_file():
                file.kept = keep(self.course, file.upload)
        for file in list(files):
            if not file.kept:
                continue
            path = self.course / file.kept
            try:
                if file.problem:
                    raise reading.Unreadable(f"cannot be opened: {file.problem}")
                cells = reading.read(path, self.limits)
                (file.lesson, file.evidence), *others = reading.recognise(
                    cells, self.lessons.values()
                )
            except reading.Unreadable as cause:
                file.problem = str(cause)
                if reading.FOREIGN not in file.problem:
                    origin = file.upload.origin
                    file.lesson = reading.guess_lesson(path, origin, self.lessons.values())
                continue
            code = "\n".join(cell.source for cell in cells if cell.is_code)
            file.is_master = "### BEGIN HIDDEN TESTS" in code and "### BEGIN SOLUTION" in code
            file.uses = tuple(f for f in files if f is not file and _is_used(f, file, code))
            files += [replace(file, lesson=lesson, evidence=n) for lesson, n in others]
        opened = {f.upload.origin.rpartition(".zip/")[0] + ".zip" for f in files}
        return [file for file in files if file.upload.origin not in opened]

    def _answers(self, file: _File) -> set[tuple[int, str]]:
        assert file.lesson is not None
        answers = repair(file.lesson, reading.read(self.course / file.kept, self.limits)).answers
        return {(position, normalise_whitespace(text)) for position, text in answers.items()}

    def _drop_unopened_lessons(self, files: list[_File]) -> None:
        """A whole working folder holds blank copies of the lessons that were not due."""
        readable = [file for file in files if not file.problem]
        names = {file.lesson.name for file in readable if file.lesson}
        if len(names) < 2:
            return
        blank = [file for file in readable if file.is_master or not self._answers(file)]
        worked = [file for file in readable if file not in blank]
        for file in blank:
            key = file.upload.student.id, file.lesson.name if file.lesson else ""
            untouched = not file.is_master and (len(names) > 2 or key in self.known)
            if untouched or (file.is_master and len(readable) > len(names)):
                files.remove(file)
                self.set_aside.append((file.upload.origin, "holds no answer of the student's"))
        if not worked and not any(file in files for file in readable):
            files[:] = [replace(readable[0], lesson=None, problem="and all beside it are blank")]

    def _of_student(self, student: Student, files: list[_File], current: list[str]) -> list[Record]:
        groups: dict[str, list[_File]] = defaultdict(list)
        files = [self._unless_stray(file, current) for file in files]
        for file in files:
            if file.lesson:
                groups[file.lesson.name].append(file)
        used = {other for file in files for other in file.uses}
        loose = [file for file in files if not file.lesson and file not in used]
        loose.sort(key=lambda file: not _is_damaged_work(file))
        if loose and not groups:
            groups = dict.fromkeys(current or [UNKNOWN], loose)
        else:
            damaged = [file for file in loose if _is_damaged_work(file)]
            for name in ({*current} - {*groups} or [*groups]) if damaged else ():
                groups[name] += damaged
            self.set_aside += [(f.upload.origin, f.problem) for f in loose if f not in damaged]
        records = (self._record(student, name, group) for name, group in groups.items())
        return [record for record in records if record]

    def _unless_stray(self, file: _File, current: list[str]) -> _File:
        """A platform's download is one assignment. Another lesson's file does not replace work."""
        student, lesson = file.upload.student, file.lesson
        if lesson is None or lesson.name in current or student.platform not in platforms.READERS:
            return file
        old = self.known.get((student.id, lesson.name))
        if old is None or not old.notebook or old.notebook == file.kept:
            return file
        self._pass_over(file, f"is {lesson.name}, which was graded from another file")
        return replace(file, lesson=None, problem=f"is {lesson.name}, {_WRONG_LESSON}")

    def _pass_over(self, file: _File, reason: str) -> None:
        self.set_aside.append((file.upload.origin, reason))
        self.attention.append(f"{file.upload.origin} {reason}. Grade it alone to make it count.")

    def _record(self, student: Student, lesson: str, files: list[_File]) -> Record | None:
        student = reconcile(student, self._classmates[lesson]) if student.platform else student
        file, problem = self._choose(files)
        upload, old = file.upload, self.known.get((student.id, lesson))
        when = upload.submitted
        if when and when.tzinfo:
            when = when.astimezone(UTC).replace(tzinfo=None)
        source = f"{self.download}/{upload.origin}"
        token = PurePosixPath(file.kept).name[:16] + (
            "" if problem else f"{upload.attempt or source}"
        )
        record = Record(
            student,
            lesson,
            notebook="" if problem else file.kept,
            companions={_beside(other, file): other.kept for other in file.uses},
            source=source,
            token=token,
            attempt=list(upload.attempt),
            submitted=when.isoformat() if when else "",
            late=upload.late,
            return_name=upload.return_name,
            problem=problem,
        )
        if not problem:
            others = dict.fromkeys(other.name for other in files if other.kept != file.kept)
            if others:
                record.file_notes.append(f"Graded `{file.name}`, and not {_names(others)}.")
            if file.is_master:
                record.file_notes.append("It has the markers of the solution notebook.")
        return record if old is None else self._succeed(old, record, file)

    def _succeed(self, old: Record, new: Record, file: _File) -> Record | None:
        """The new file takes the old one's place, unless it is older or was itself replaced."""
        if not self.is_chosen and new.token != old.token:
            if old.student.platform == new.student.platform and [] < new.attempt < old.attempt:
                self.set_aside.append((file.upload.origin, "is older than the attempt that counts"))
                return None
            if new.token in old.replaced:
                self._pass_over(file, "was replaced earlier by another file")
                return None
        overwritten = new.token == old.token or new.source == old.source
        new.replaced = old.replaced + ([] if overwritten else [old.token])
        new.return_name = new.return_name or old.return_name
        if not new.student.platform_id:
            new.student = old.student
        return replace(new, items=old.items, graded_as=old.graded_as, run_notes=old.run_notes)

    def _choose(self, files: list[_File]) -> tuple[_File, str]:
        """The file that counts, and why it cannot be graded, if it cannot."""
        readable = [file for file in files if not file.problem]
        readable = [file for file in readable if not file.is_master] or readable
        most = max((file.evidence for file in readable), default=0)
        readable = [file for file in readable if 4 * file.evidence >= most]
        best = max(readable, key=lambda file: file.upload.attempt, default=None)
        broken = [f for f in files if f.problem and (best is None or _supersedes(f, best))]
        if broken or best is None:
            worst = max(broken, key=lambda file: (_is_damaged_work(file), file.upload.attempt))
            return worst, f"`{worst.name}` {worst.problem}."
        latest = {f.kept: f for f in readable if _same_attempt(f, best)}.values()
        if len(latest) == 1:
            return best, ""
        answers = {file: self._answers(file) for file in latest}
        fullest = [file for file in answers if all(answers[file] >= a for a in answers.values())]
        if fullest:
            return max(fullest, key=lambda file: file.upload.attempt), ""
        if sum(file.upload.attempt == best.upload.attempt for file in latest) == 1:
            return best, ""
        rivals = _names(file.upload.origin for file in latest if answers[file])
        return best, f"{rivals} hold different answers, and nothing says which is the later."


def _names(names: Iterable[str]) -> str:
    return " and ".join(f"`{name}`" for name in names)


def _is_damaged_work(file: _File) -> bool:
    readable = reading.FOREIGN in file.problem or _WRONG_LESSON in file.problem
    return bool(_NOTEBOOK.search(file.name)) and not readable


def _same_attempt(file: _File, best: _File) -> bool:
    """Canvas numbers files and not attempts, so its files may all belong to one."""
    return file.upload.submitted == best.upload.submitted


def _supersedes(broken: _File, best: _File) -> bool:
    """A later attempt that cannot be read does not let the earlier one stand in silence."""
    later = broken.upload.attempt > best.upload.attempt
    is_export = "not a notebook" in broken.problem and not broken.name.endswith(".ipynb")
    return later and not (is_export and _same_attempt(broken, best))


def _beside(file: _File, notebook: _File) -> str:
    """Where a file lay, seen from the notebook. Only names below its folder are kept."""
    folder, path = (PurePosixPath(f.upload.origin) for f in (notebook, file))
    below = path.parent.is_relative_to(folder.parent)
    parts = (*(path.parent.relative_to(folder.parent).parts if below else ()), file.name)
    return "/".join(re.sub(r"[/\\:]|^\.+$", "_", part) for part in parts)


def _is_used(file: _File, notebook: _File, code: str) -> bool:
    if not file.kept or _NOTEBOOK.search(file.name) or not _same_attempt(file, notebook):
        return False
    module = re.escape(file.name.removesuffix(".py"))
    imported = file.name.endswith(".py") and re.search(rf"(?m)^\s*(from|import) {module}\b", code)
    return bool(imported) or f"{file.name}'" in code or f'{file.name}"' in code
