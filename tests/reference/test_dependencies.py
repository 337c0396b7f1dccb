"""Every package that evalkit or a lesson imports is declared, with a lower bound."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.lessons import support

PROJECT = tomllib.loads((support.ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
REQUIREMENTS = [Requirement(line) for line in PROJECT["dependencies"]]


def sources():
    for path in (support.ROOT / "evalkit").rglob("*.py"):
        yield path.read_text(encoding="utf-8")
    for lesson in support.LESSONS:
        yield from (c.source for c in support.master(lesson).cells if c.cell_type == "code")


def imported_modules(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level == 0:
            yield node.module


def test_every_imported_package_is_declared():
    imported = {name.partition(".")[0] for code in sources() for name in imported_modules(code)}
    assert {"numpy", "threadpoolctl"} <= imported, "one from the package, and one from a lesson"
    declared = {canonicalize_name(requirement.name) for requirement in REQUIREMENTS}
    provided = {
        module
        for module, distributions in packages_distributions().items()
        if declared.intersection(map(canonicalize_name, distributions))
    }
    assert imported - provided - sys.stdlib_module_names == {"evalkit"}


def test_every_dependency_has_a_lower_bound():
    unbounded = [r.name for r in REQUIREMENTS if ">=" not in {s.operator for s in r.specifier}]
    assert unbounded == []
