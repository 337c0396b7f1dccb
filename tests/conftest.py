import functools

import pytest

from evalkit.grading import grade as grading
from evalkit.grading import session
from evalkit.grading.run.sandbox import confine

# It runs only in a checkout of the release whose course it makes.
collect_ignore = ["grading/gradebook/make_format_1.py"]


def _make_course(path, *lessons):
    with session.opened(path, create=True, add=lessons or ["01"]):
        return path


@pytest.fixture(scope="session")
def make_course():
    return _make_course


@pytest.fixture
def course(tmp_path):
    """A new course with the first lesson."""
    return _make_course(tmp_path / "course")


@pytest.fixture(scope="session")
def grade():
    """`evalkit grade`, confined wherever this computer can confine."""
    return functools.partial(grading.grade, confined=not confine.unsupported_reason())
