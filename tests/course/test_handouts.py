"""Which files beside a source notebook go out to students."""

import pytest

from evalkit.course import cells, handouts
from evalkit.course.handouts import Reason
from tests.notebooks import code, markdown

FILES = [
    *("answer_key.md", "data.csv", "my data.csv", "old-data.csv", "midterm-data.csv", "x.csv"),
    *("data/x.csv", "data/y.csv", "data/deep/z.txt", "fold1.csv", "fold2.csv", "img/a b.png"),
    *("helper.py", "lib/__init__.py", "lib/mine.py", "lib/secret.py", "key", "image.png"),
]
DATA = ["data/deep/z.txt", "data/x.csv", "data/y.csv"]


@pytest.fixture
def folder(tmp_path):
    path = tmp_path / "course" / "source" / "midterm"
    path.mkdir(parents=True)
    return path


def put(folder, *names, text="1"):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def released(folder):
    return folder.parents[1] / "release" / "midterm"


def publish(folder, visible, hidden=""):
    paths = [place / "midterm.ipynb" for place in (folder, released(folder))]
    for path, source in zip(paths, [f"{hidden}\n{visible}", visible], strict=True):
        put(path.parent, path.name, text=cells.dumps({"cells": [code(source)]}))
    return handouts.publish(*paths)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (code("pd.read_csv('midterm-data.csv')"), ["midterm-data.csv"]),
        (code("open('./data.csv')"), ["data.csv"]),
        (code("open('my data.csv')"), ["my data.csv"]),
        (code("open('key')"), ["key"]),
        (code(r"open('data\\x.csv')"), ["data/x.csv"]),
        (code("Path('data') / 'x.csv'"), ["data/x.csv"]),
        (code("Path.cwd() / 'data' / 'x.csv'"), ["data/x.csv"]),
        (code("os.path.join('data', 'x.csv')"), ["data/x.csv"]),
        (code("D = Path('data')\nopen(D / 'x.csv')"), ["data/x.csv"]),
        (code("D = 'data/'\nopen(D + 'x.csv'), open(f'{D}y.csv')"), DATA[1:]),
        (code("D = Path('data')"), DATA),
        (code("load('data/')"), DATA),
        (code("os.listdir('data')"), DATA),
        (code("sys.path.append('data')"), DATA),
        (code("Path('data') / name"), DATA),
        (code("glob.glob('data/*.csv')"), DATA[1:]),
        (code("Path('data').glob('*.csv')"), DATA[1:]),
        (code("Path('data').rglob('*.txt')"), DATA[:1]),
        (code("open(f'fold{i}.csv')"), ["fold1.csv", "fold2.csv"]),
        (code("open('fold{}.csv'.format(i))"), ["fold1.csv", "fold2.csv"]),
        (code("print('Rows: ' + str(len(open('x.csv'))))"), ["x.csv"]),
        (code("print('{} rows'.format(len(open('x.csv'))))"), ["x.csv"]),
        (code("import helper"), ["helper.py"]),
        (code("from lib.mine import f"), ["lib/__init__.py", "lib/mine.py"]),
        (code("from lib import mine"), ["lib/__init__.py", "lib/mine.py"]),
        (code("%run helper\n!head x.csv\nopen('data.csv')"), ["data.csv", "helper.py", "x.csv"]),
        (code("def f():\n    'Read x.csv.'\n    # and data.csv"), ["data.csv", "x.csv"]),
        (code("this is not Python: 'x.csv'"), ["x.csv"]),
        (code("plt.title('data'); d['lib']; f'a{b}'; f'{n}.md'; '*'; '.*'; data.csv"), []),
        (code("os.listdir('.'); glob('*'); Path().rglob('*.*'); open('../x.csv')"), []),
        (markdown("![A plot](img/a%20b.png) and [the table](./x.csv)"), ["img/a b.png", "x.csv"]),
        (markdown('<img src="image.png">'), ["image.png"]),
        (markdown("Load `my data.csv`, or **old-data.csv**."), ["my data.csv", "old-data.csv"]),
        (markdown("See data/x.csv."), ["data/x.csv"]),
        (markdown("The files are in `data/`."), DATA),
        (markdown("The key to the data is at https://example.org/x.csv, not x.csv.gz."), []),
        (markdown("![image.png](attachment:image.png)"), []),
    ],
    ids=lambda value: value["source"] if isinstance(value, dict) else "",
)
def test_what_a_cell_names(folder, cell, expected):
    put(folder, *FILES)
    assert handouts.named_by([cell], folder) == {name: folder / name for name in expected}


def test_a_helper_brings_what_it_needs(folder):
    put(folder, *FILES)
    put(folder, "helper.py", text="import lib\nopen(Path(__file__).parent / 'x.csv')")
    put(folder, "lib/__init__.py", text="from . import mine\nimport helper")
    expected = ["helper.py", "lib/__init__.py", "lib/mine.py", "x.csv"]
    assert publish(folder, "import helper").published == expected


def test_only_what_students_are_told_of_goes_out_and_both_lists_are_given(folder):
    put(folder, "answer_key.md", "midterm-data.csv", "hidden.csv")
    result = publish(folder, "open('midterm-data.csv')", hidden="open('hidden.csv')")
    assert list(handouts.beside(released(folder))) == ["midterm-data.csv"]
    assert result.summary() == [
        "midterm: published: midterm-data.csv",
        "midterm: kept back:",
        "  answer_key.md: the students' notebook does not name it",
        "  hidden.csv: the students' notebook does not name it",
    ]
    source = cells.read(folder / "midterm.ipynb")["cells"]
    assert list(handouts.named_by(source, folder)) == ["hidden.csv", "midterm-data.csv"]


def test_a_lesson_without_files_has_no_summary(folder):
    put(folder, ".ipynb_checkpoints/midterm-checkpoint.ipynb", "__pycache__/a.pyc", ".DS_Store")
    assert publish(folder, "").summary() == []


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("midterm.pdf", "", Reason.EXPORT),
        ("data/midterm-Copy1.html", "", Reason.EXPORT),
        ("midterm_files/figure.png", "", Reason.EXPORT),
        ("midterm.ipynb.bak", "", Reason.NOTEBOOK),
        ("mine.py", "### BEGIN SOLUTION", Reason.MARKERS),
        ("midterm.csv", "", None),
    ],
)
def test_copies_of_the_source_stay_back_even_if_named(folder, name, text, reason):
    put(folder, name, text=text)
    assert publish(folder, f"open({name!r})").withheld.get(name) is reason
    assert (name in handouts.named_by([code(f"open({name!r})")], folder)) == (reason is None)


@pytest.mark.parametrize(
    ("solution", "published"),
    [
        ("best.to_csv('out.csv')", []),
        ("open('out.csv', mode='w')", []),
        ("out = Path('out.csv')\nout.write_text(best)", []),
        ("table = read_csv('out.csv')\ntable.to_csv('out.csv')", ["out.csv"]),
    ],
)
def test_what_the_solution_wrote_stays_back(folder, solution, published):
    put(folder, "out.csv")
    assert publish(folder, "assert open('out.csv')", hidden=solution).published == published


def test_links(folder, tmp_path):
    put(tmp_path, "shared/big.csv", "course/seed.txt", "course/source/other/table.csv")
    links = {"data": tmp_path / "shared", "seed.csv": "../../seed.txt", "up": "..", "gone.csv": "x"}
    links |= {"table.csv": "../other/table.csv", "copy.txt": "midterm.ipynb"}
    for name, target in links.items():
        (folder / name).symlink_to(target)
    result = publish(folder, "'data/', 'up/', glob('*.csv'), 'copy.txt'")
    assert result.published == ["data/big.csv", "table.csv"]
    assert result.withheld == {
        "copy.txt": Reason.NOTEBOOK,
        "gone.csv": Reason.BROKEN_LINK,
        "seed.csv": Reason.PRIVATE_LINK,
    }
    assert not any(path.is_symlink() for path in released(folder).rglob("*"))


def test_earlier_copies_leave_the_release_and_nothing_is_lost(folder):
    put(folder, "keys/answer_key.md", "edited.md")
    put(released(folder), "keys/answer_key.md")
    for text in ("first", "second"):
        put(released(folder), "edited.md", "only-here.csv", text=text)
        result = publish(folder, "")
        assert [path.name for path in released(folder).iterdir()] == ["midterm.ipynb"]
        assert {name: path.read_text() for name, path in result.moved.items()} == {
            "edited.md": text,
            "only-here.csv": text,
        }
    assert len(list(folder.parents[1].glob("backups/release/midterm/*"))) == 4
    assert "moved only-here.csv out of the release" in "\n".join(result.summary())
