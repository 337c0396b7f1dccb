"""A lesson as the grader needs it: its cells, and the tasks that they make up."""

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal

from evalkit import content
from evalkit.course import cells, versions
from evalkit.course.cells import Cell
from evalkit.grading.model import Question, digest


@dataclass(frozen=True)
class Task:
    """A cell that carries points. `cell` and `answer` are positions in the lesson."""

    name: str
    kind: Literal["exercise", "question"]
    title: str
    section: str
    points: float
    cell: int
    answer: int | None
    is_code: bool  #: Whether the answer is.


@lru_cache(maxsize=512)  # Most cells of a notebook are the same for the whole class.
def normalise_whitespace(text: str) -> str:
    """Text without the differences in white space that editors and platforms introduce."""
    return " ".join(text.split())


def normalise_code(code: str) -> str:
    """Code without empty lines and spaces at the ends of lines. Its indentation stays."""
    return "\n".join(filter(None, map(str.rstrip, code.splitlines())))


def _assigned_names(node: ast.AST) -> set[str]:
    """The global names that a top-level statement binds, or whose contents it assigns to."""
    match node:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name) | ast.Name(name, ast.Store()):
            return {name}
        case ast.alias(name, asname):
            return {asname or name.partition(".")[0]}
        case ast.Subscript(ast.Name(name), ctx=ast.Store()):
            return {name}
        case ast.comprehension() | ast.Lambda():
            return set()
    return set().union(*map(_assigned_names, ast.iter_child_nodes(node)))


class Lesson:
    """`released` is what students were given; `source` has the hidden tests and solutions too."""

    def __init__(
        self, released: Path, source: Path | None = None, wording: Iterable[str] = ()
    ) -> None:
        self.name = released.stem
        notebook = cells.read(released)
        self.metadata = notebook["metadata"]
        self.released: list[Cell] = notebook["cells"]
        self.source: list[Cell] = cells.read(source)["cells"] if source else self.released
        self.roles = [cells.role(cell) for cell in self.released]
        self.texts = [normalise_whitespace(cell["source"]) for cell in self.released]
        prose = (self.released[i]["source"] for i in self.positions("prose"))
        #: Lines of prose that are the lesson's own, in this version or an earlier one.
        self.wording = set(wording).union(*map(str.splitlines, prose)) - {""}
        self.by_id = {cell["id"]: i for i, cell in enumerate(self.released)}
        ids = (cells.grading(cell).get("grade_id") for cell in self.released)
        self.by_grade_id = {name: i for i, name in enumerate(ids) if name}
        self.by_text: dict[str, list[int]] = {}
        for i, text in enumerate(self.texts):
            self.by_text.setdefault(text, []).append(i)

    def positions(self, role: str) -> list[int]:
        return [i for i, found in enumerate(self.roles) if found == role]

    def grade_id(self, position: int) -> str:
        return cells.grading(self.released[position])["grade_id"]

    def comparable(self, position: int, answer: str) -> str:
        """An answer in a form that is equal for two answers only if they say the same."""
        is_code = self.released[position]["cell_type"] == "code"
        return normalise_code(answer) if is_code else normalise_whitespace(answer)

    @cached_property
    def layout(self) -> str:
        """A digest of what a student's notebook is compared with to find the answers."""
        return digest([self.texts, self.roles, list(self.by_grade_id)])

    @cached_property
    def given_code(self) -> set[str]:
        """The source notebook's cells, as `normalise_code` gives them."""
        return {normalise_code(cell["source"]) for cell in self.source}

    @cached_property
    def _in_releases(self) -> list[versions.Fingerprint]:
        released = versions.Store(versions.RELEASED).read(self.name)
        return [cell for version in released for cell in version.cells]

    @cached_property
    def _released_texts(self) -> set[str]:
        return {cell.text for cell in self._in_releases}

    @cached_property
    def _released_lines(self) -> set[str]:
        return {line for c in self._in_releases if c.role == "prose" for line in c.line_set}

    def is_own_cell(self, cell_id: str, source: str) -> bool:
        """Whether some version of the lesson had this cell, by its id or a release's record."""
        if versions.digest(versions.lines_of(source)) in self._released_texts:
            return True
        cell = {"source": source, "metadata": {}}
        return cell_id.startswith("ek-") and cell_id.startswith(cells.derived_id(self.name, cell))

    def is_own_line(self, line: str) -> bool:
        """Whether some version of the lesson had this line of prose."""
        return line in self.wording or versions.digest(line.rstrip()) in self._released_lines

    @cached_property
    def by_heading(self) -> dict[str, int]:
        headings = (cells.TASK_HEADING.search(cell["source"]) for cell in self.released)
        return {heading["title"]: i for i, heading in enumerate(headings) if heading}

    @cached_property
    def answer_names(self) -> dict[int, str]:
        """For each answer cell, the name that it exists to define."""
        names = {}
        for i in self.positions("answer"):
            defined = cells.functions(self.released[i]["source"])
            bound = map(_assigned_names, cells.statements(self.source[i]["source"]))
            last = [name for group in bound for name in sorted(group)][-1:]
            names[i] = "".join([f.name for f in defined][-1:] or last)
        return names

    @cached_property
    def students_names(self) -> list[str]:
        """Every name that the master's answers bind, other than by an import."""
        sources = (self.source[i]["source"] for i in self.positions("answer"))
        own = (s for source in sources for s in cells.statements(source) if not _imports(s))
        return sorted(set().union(*map(_assigned_names, own)))

    @cached_property
    def _demo_statements(self) -> list[ast.stmt]:
        sources = (self.source[i]["source"] for i in self.positions("demo"))
        return [statement for source in sources for statement in cells.statements(source)]

    @cached_property
    def imports(self) -> list[tuple[str, str, str]]:
        """Each import of the demonstrations: the name bound, the statement and the modules."""
        found = []
        for statement in self._demo_statements:
            if isinstance(statement, ast.Import | ast.ImportFrom):
                package = getattr(statement, "module", None)
                for alias in statement.names:
                    code = f"from {package} " * bool(package) + f"import {ast.unparse(alias)}"
                    modules = f"{package} {package}.{alias.name}" if package else alias.name
                    found.append((_assigned_names(alias).pop(), code, modules))
        return list(dict.fromkeys(found))

    @cached_property
    def tasks(self) -> list[Task]:
        tasks = []
        section, title, answer = "", "", None
        for i, (cell, role) in enumerate(zip(self.released, self.roles, strict=True)):
            if role == "prose":
                section = [section, *re.findall(r"(?m)^## (.+)", cell["source"])][-1]
                if heading := cells.TASK_HEADING.search(cell["source"]):
                    title = f"{heading['label']} · {heading['title']}"
            elif role == "answer":
                answer = i
            elif role != "demo":
                name, points = self.grade_id(i), float(cells.grading(cell)["points"])
                about = title or name, section, points, i
                if role == "test":
                    tasks.append(Task(name, "exercise", *about, answer, True))
                else:
                    tasks.append(Task(name, "question", *about, i, cell["cell_type"] == "code"))
                title = ""
        return tasks

    @cached_property
    def asks_for_id(self) -> bool:
        """Whether it is the project, with the empty id that finds a student's own table."""
        sources = (self.source[i]["source"] for i in self.positions("demo"))
        has_blank = any(re.search(r"""(?m)^STUDENT_ID *= *(""|'')""", each) for each in sources)
        return has_blank and any(task.name in ("build_model", "evaluate") for task in self.tasks)

    def comment_cell(self, task: Task) -> str:
        """nbgrader keeps an exercise's comment with the answer cell, and not with the test."""
        return task.name if task.answer is None else self.grade_id(task.answer)

    def points(self, *kinds: str) -> float:
        return sum(task.points for task in self.tasks if task.kind in kinds)

    def solution(self, position: int) -> str:
        """The instructor's code or model answer in an answer cell, without the rubric."""
        text = content.without_markers(self.source[position]["source"])
        return text.partition("**Rubric**")[0].strip()

    def questions(self) -> list[Question]:
        found = []
        for task in self.tasks:
            if task.kind == "question":
                prompt = self.released[task.cell - 1]["source"]
                prompt = cells.TASK_HEADING.split(prompt)[-1].strip()
                text = content.without_markers(self.source[task.cell]["source"])
                model, _, rubric = (part.strip() for part in text.partition("**Rubric**"))
                if task.is_code:  # Its rubric is a comment.
                    model, rubric = model.rstrip("# \n"), re.sub(r"(?m)^ *# ?", "", rubric)
                found.append(
                    Question(self.name, task.name, task.title, prompt, model, rubric, task.points)
                )
        return found


def _imports(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Import | ast.ImportFrom)
