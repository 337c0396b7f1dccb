import pytest

from evalkit.course import build, cells
from evalkit.course.errors import CourseError
from tests import notebooks as nb

MASTER = """\
# A tiny lesson

### Exercise 1.1 · Mean absolute error (2 points)

```{code-cell} ipython3
from evalkit.exercises import check
```

```{code-cell} ipython3
def mae(a, b):
    ### BEGIN SOLUTION
    return sum(abs(x - y) for x, y in zip(a, b)) / len(a)
    ### END SOLUTION
```

```{code-cell} ipython3
check("mae", mae)
### BEGIN HIDDEN TESTS
check("mae", mae, hidden=True)
### END HIDDEN TESTS
```

### Question 1.1 · Why? (1 point)

+++

=== BEGIN SOLUTION ===

Because.

**Rubric**

- 1 point: says so.

=== END SOLUTION ===
"""


@pytest.fixture
def root(tmp_path):
    (tmp_path / "solutions").mkdir()
    write_master(tmp_path, MASTER)
    return tmp_path


def write_master(root, text):
    (root / "solutions" / "01-tiny.md").write_text(text, encoding="utf-8")


def student(root):
    return root / "notebooks" / "01-tiny" / "01-tiny.ipynb"


@pytest.mark.slow
def test_builds_the_same_bytes_and_finds_drift(root):
    assert nb.command("evalkit", "build", "--check", cwd=root, check=False).returncode == 1
    nb.command("evalkit", "build", "--preview", "preview", cwd=root)
    first = student(root).read_bytes()
    assert not any(word in first for word in (b"zip(", b"hidden", b"Because", b"Rubric"))
    assert "✓ mae: passed" in (root / "preview" / "01-tiny.md").read_text(encoding="utf-8")
    list(build.build(root))
    assert student(root).read_bytes() == first
    assert build.drift(root) == []
    write_master(root, MASTER.replace("Because.", "Since."))
    assert build.drift(root) == [root / "solutions" / "01-tiny" / "01-tiny.ipynb"]
    write_master(root, MASTER.replace("tiny lesson", "small lesson"))
    assert student(root) in build.drift(root)
    list(build.build(root))
    assert b"small lesson" in student(root).read_bytes()


@pytest.mark.slow
def test_a_figure_that_cannot_be_shown_stops_the_build(root):
    broken = "class Figure:\n    _repr_html_ = lambda self: 1 / 0\nFigure()"
    write_master(root, f"{MASTER}\n```{{code-cell}} ipython3\n{broken}\n```\n")
    with pytest.raises(CourseError, match=r"(?s)does not run.*ZeroDivisionError"):
        list(build.build(root))


def test_a_crlf_clone_has_not_drifted(root, monkeypatch):
    monkeypatch.setattr(build, "_execute", lambda *_: None)
    list(build.build(root))
    for path in (path for path in root.rglob("*") if path.is_file()):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert build.drift(root) == []
    assert [name for name, _ in build.build(root)] == ["01-tiny"]


@pytest.mark.parametrize(
    ("old", "new", "cell"),
    [
        (" SOLUTION\n", " SOLUTON\n", 4),
        ("### BEGIN SOLUTION", "### begin solution", 4),
        ("    ### END SOLUTION\n", "", 4),
        (
            "    ### BEGIN SOLUTION\n    return",
            "    ### BEGIN SOLUTION\n    ### END SOLUTION\n    return",
            5,
        ),
        ("HIDDEN TESTS", "HIDDEN TEST", 5),
        ("### BEGIN HIDDEN TESTS\n", "", 5),
        ('check("mae", mae)\n', 'check("mae", mae, hidden=True)\n', 5),
        (" SOLUTION ===", " ANSWER ===", 6),
        ("**Rubric**", "=== END SOLUTION ===\n**Rubric**", 7),
    ],
)
def test_refuses_to_leak_and_names_the_cell(root, old, new, cell):
    write_master(root, MASTER.replace(old, new))
    with pytest.raises(CourseError, match=f"01-tiny, cell {cell}[ :]"):
        list(build.build(root))
    assert not student(root).exists()


@pytest.mark.parametrize(
    "work",
    [
        lambda notebook: nb.find(notebook, "mae-answer").update(source="def mae(a, b): return 1"),
        lambda notebook: nb.find(notebook, "why").update(source="Because."),
        lambda notebook: notebook["cells"].append(nb.code("x = 1")),
    ],
)
def test_never_overwrites_an_answered_notebook(root, work, monkeypatch):
    monkeypatch.setattr(build, "_execute", lambda *_: None)
    list(build.build(root))
    notebook = cells.read(student(root))
    work(notebook)
    student(root).write_text(cells.dumps(notebook), encoding="utf-8")
    with pytest.raises(CourseError, match="Someone has worked in"):
        list(build.build(root))
    assert cells.read(student(root)) == notebook
