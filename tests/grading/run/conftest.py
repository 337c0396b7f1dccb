import pytest

from evalkit.grading.model import Limits
from evalkit.grading.run.sandbox import process
from tests.grading.run.support import CONFINED, Grader


@pytest.fixture(scope="session")
def sandbox():
    with process.Sandbox(Limits(memory_mb=300), confined=CONFINED) as sandbox:
        yield sandbox


@pytest.fixture(scope="session")
def run(sandbox, tmp_path_factory):
    """Grades a notebook of the first lesson."""
    return Grader(sandbox, tmp_path_factory.mktemp("work"))


@pytest.fixture
def short_limit(sandbox, monkeypatch):
    monkeypatch.setattr(sandbox, "limits", Limits(cell_seconds=0.3, memory_mb=300))


@pytest.fixture
def stops(monkeypatch):
    """The reason for each time that a child was stopped, other than to import a library."""
    reasons, initialise = [], process.Stopped.__init__

    def record(self, reason, *details):
        if reason is not process.Reason.NEEDS_LIBRARY:
            reasons.append(reason)
        initialise(self, reason, *details)

    monkeypatch.setattr(process.Stopped, "__init__", record)
    return reasons
