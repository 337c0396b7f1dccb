"""Which of a folder's files a notebook names, in its code or its text. No code is run."""

import ast
import posixpath
import re
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import unquote

from evalkit.course import cells
from evalkit.course.cells import Cell

#: Stands for the part of a path that is known only when the code runs.
_UNKNOWN = "*"
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|%[\d.]*[sdif]")
_MAGIC = re.compile(r"(?m)^([ \t]*)(?:\w+ *= *)?(?:!(?!=)|%+(?=[a-z])).*")
_PASTED_IMAGE = re.compile(r"!\[[^\]]*\]\(attachment:[^)]*\)")
_JOINING = {"Path", "PurePath", "join", "joinpath"}
_LISTING = {"listdir", "scandir", "walk", "iterdir"}
_WRITING = {
    *("to_csv", "to_excel", "to_json", "to_parquet", "to_pickle", "write_bytes", "write_text"),
    *("dump", "save", "savefig", "savetxt", "savez", "savez_compressed"),
}


class FileMentions:
    """`named` are the files that the cells name, or that a Python file names which they use.

    `outputs` are the files that the code writes before it reads them.
    """

    def __init__(self, notebook_cells: Iterable[Cell], files: dict[str, Path]) -> None:
        self.named: set[str] = set()
        self.outputs: set[str] = set()
        self._files = files
        self._read: set[str] = set()
        self._variables: dict[str, str] = {}
        self._unused: dict[str, str] = {}
        for cell in notebook_cells:
            if cell["cell_type"] == "code":
                self._code(cell["source"])
            else:
                self._text(cell["source"])
        followed: set[str] = set()
        while modules := {name for name in self.named if name.endswith(".py")} - followed:
            followed |= modules
            for name in sorted(modules):
                if files[name].is_file():
                    source = files[name].read_text(encoding="utf-8-sig", errors="replace")
                    self._code(source, posixpath.dirname(name))
        for path in self._unused.values():
            self.named |= _matching(path, files)

    def _text(self, text: str) -> None:
        """Text names a file by its whole path, and a folder with a slash at the end."""
        text = unquote(_PASTED_IMAGE.sub("", text))
        # The longest first, so that "my data.csv" does not also name "data.csv".
        for name in sorted((n for n in self._files if n in text), key=len, reverse=True):
            if "." in name or "/" in name:
                whole = rf"(?<![\w./\\-])(?:\./)?{re.escape(name)}(?![\w/~-]|\.\w)"
                text, count = re.subn(whole, " ", text)
                if count:
                    self.named.add(name)
        for word in re.findall(r"[\w./*-]+", text):
            if word.rstrip(".").endswith("/") or "/*" in word:
                self.named |= _matching(word.rstrip("."), self._files)

    def _code(self, source: str, package: str = "") -> None:
        for line in _MAGIC.finditer(source):
            self._text(line[0])
            if script := re.match(r"\s*%run\s+(?:-\w\s+)*([\w./]+)\s*$", line[0]):
                self._use(f"{script[1]}.py")
        statements = cells.statements(source) or cells.statements(_MAGIC.sub(r"\1pass", source))
        self._text("\n".join(re.findall("#.*", source)) if statements else source)
        for statement in statements:
            self._visit(statement, package)

    def _visit(self, node: ast.AST, package: str) -> None:
        match node:
            case ast.Import(aliases):
                for alias in aliases:
                    self._import("", alias.name)
            case ast.ImportFrom(module, aliases, level):
                start = posixpath.join(package, *[".."] * (level - 1)) if level else ""
                for alias in aliases:
                    self._import(start, f"{module or ''}.{alias.name}")
            case ast.Assign([ast.Name(variable)], value) if path := self._path(value):
                # A folder in a variable is named whole only if no path is built from it.
                self._variables[variable] = self._unused[variable] = path
                self.named |= {_normal(path)} & self._files.keys()
            case ast.Expr(ast.Constant(str(docstring))):
                self._text(docstring)
            case ast.Call() if self._file_call(node):
                pass
            case ast.expr() if path := self._path(node):
                self._use(path)
            case _:
                for child in ast.iter_child_nodes(node):
                    self._visit(child, package)

    def _file_call(self, call: ast.Call) -> bool:
        """Take note of a call that writes or lists files. True if nothing more is to be read."""
        name, operands = _called(call), [getattr(call.func, "value", call.func), *call.args]
        if name in _WRITING or (name == "open" and _opens_to_write(call)):
            for path in filter(None, map(self._path, operands)):
                self.outputs |= ({_normal(path)} & self._files.keys()) - self._read
        elif name in ("glob", "iglob", "rglob") and call.args:
            folder, pattern = self._path(operands[0]) or ".", self._path(call.args[0])
            if pattern:
                below = "**/" if name == "rglob" else ""
                self._use(f"{folder}/{below}{pattern}", is_glob=True)
                return True
        elif name in _LISTING or _extends_import_path(call):
            for path in filter(None, map(self._path, operands)):
                self._use(f"{path}/")
        return False

    def _use(self, path: str, *, is_glob: bool = False) -> None:
        found = _matching(path, self._files, is_glob=is_glob)
        self.named |= found
        self._read |= found

    def _import(self, start: str, module: str) -> None:
        path = start
        for part in module.strip(".").split("."):
            path = posixpath.join(path, part)
            self._use(f"{path}.py")
            self._use(f"{path}/__init__.py")

    def _path(self, node: ast.AST) -> str | None:
        """The text of an expression that builds a string or a path."""
        match node:
            case ast.Constant(str(text)):
                return text
            case ast.Name(variable, ast.Load()):
                self._unused.pop(variable, None)
                return self._variables.get(variable)
            case ast.JoinedStr(parts):
                return self._joined(parts)
            case ast.FormattedValue(value):
                return self._path(value)
            case ast.BinOp(left, ast.Add(), right):
                return self._joined([left, right])
            case ast.BinOp(left, ast.Div(), right):
                return self._joined([left, right], "/")
            case ast.BinOp(template, ast.Mod(), value):
                return self._formatted(template, [value])
            case ast.Call(ast.Attribute(template, "format"), values):
                return self._formatted(template, values)
            case ast.Call(function, arguments) if _called(node) in _JOINING:
                start = [getattr(function, "value", function)] * (_called(node) == "joinpath")
                return self._joined([*start, *arguments], "/")
        return None

    def _formatted(self, template: ast.expr, values: list[ast.expr]) -> str | None:
        if not (text := self._path(template)):
            return None
        for value in values:
            self._visit(value, "")
        return _PLACEHOLDER.sub(_UNKNOWN, text)

    def _joined(self, nodes: list[ast.expr], separator: str = "") -> str | None:
        parts = [self._path(node) for node in nodes]
        if not any(parts):
            return None
        for node, part in zip(nodes, parts, strict=True):
            if part is None:
                self._visit(node, "")
        if separator:  # An unknown start, such as Path.cwd(), is taken for the notebook's folder.
            parts = [".", parts[0] or ".", *parts[1:]]
        return separator.join(_UNKNOWN if part is None else part for part in parts)


def _called(call: ast.Call) -> str:
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")


def _extends_import_path(call: ast.Call) -> bool:
    return _called(call) in ("append", "insert") and ast.unparse(call.func).startswith("sys.path.")


def _opens_to_write(call: ast.Call) -> bool:
    values = [*call.args, *(keyword.value for keyword in call.keywords)]
    return any(getattr(value, "value", None) in ("w", "wb", "wt") for value in values)


def _normal(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/"))


def _matching(path: str, files: Collection[str], *, is_glob: bool = False) -> set[str]:
    """The files that a path names: one file, all of a folder, or those that fit a pattern."""
    normal = _normal(path)
    if normal in files:
        return {normal}
    if "/" in path and (inside := {name for name in files if name.startswith(f"{normal}/")}):
        return inside
    if not _is_specific(normal, is_glob):
        return set()
    return {name for name in files if _fits(name.split("/"), normal.split("/"))}


def _is_specific(pattern: str, is_glob: bool) -> bool:
    """Whether a pattern names certain files. `glob("*")` and `f"{name}.csv"` do not."""
    if is_glob:
        return bool(re.search(r"\w", pattern))
    starts_with_folder = re.match(r"\w[^*/]*/.*\*", pattern)
    has_start_and_extension = re.fullmatch(r"\w.*\*.*\.\w+", pattern)
    return bool(starts_with_folder or has_start_and_extension)


def _fits(parts: list[str], pattern: list[str]) -> bool:
    if not pattern:
        return True  # The pattern has matched the file, or a folder that holds it.
    if pattern[0] == "**":
        return any(_fits(parts[skip:], pattern[1:]) for skip in range(len(parts)))
    return bool(parts) and fnmatchcase(parts[0], pattern[0]) and _fits(parts[1:], pattern[1:])
