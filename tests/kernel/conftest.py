import pytest

from evalkit.exercises import notebook
from evalkit.kernel import session
from tests import notebooks as nb


@pytest.fixture(autouse=True)
def new_kernel(monkeypatch, tmp_path):
    monkeypatch.setattr(session, "history", session.History())
    monkeypatch.delenv("JPY_SESSION_NAME", raising=False)
    monkeypatch.delenv("EVALKIT_COURSE", raising=False)
    monkeypatch.chdir(tmp_path)
    notebook._hints_given.clear()


@pytest.fixture
def open_notebook(monkeypatch, tmp_path):
    """Saves a notebook, and names it to the kernel as Jupyter Server does."""

    def save(notebook):
        nb.hand_in(tmp_path, {"mine.ipynb": notebook})
        monkeypatch.setenv("JPY_SESSION_NAME", str(tmp_path / "mine.ipynb"))
        return notebook

    return save
