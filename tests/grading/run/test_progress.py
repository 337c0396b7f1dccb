from evalkit.grading import progress
from tests import notebooks as nb
from tests.grading.run.support import RIGHT_R2


def test_progress_can_use_the_files_around_a_notebook(tmp_path):
    module = f"import numpy as np\nopen('data.csv'), open('../shared/all.csv')\n{RIGHT_R2}"
    work = {
        "week/work.ipynb": nb.solved(r2="from lib.mine import r2", essays=True),
        "week/lib/mine.py": module.encode(),
        "week/data.csv": b"1",
        "shared/all.csv": b"2",
    }
    assert progress.progress(nb.hand_in(tmp_path, work), ["01"]).complete


def test_the_nearest_files_are_taken_up_to_a_bound(tmp_path, monkeypatch):
    monkeypatch.setattr(progress, "_MAX_FILES", 4)
    monkeypatch.setattr(progress, "_MAX_MB", 0.001)
    names = "w/a.ipynb w/z.py w/.git/x.y w/env/pyvenv.cfg w/lib/b.py far/away/c.py"
    nb.hand_in(tmp_path, dict.fromkeys(names.split(), b"") | {"w/big.csv": bytes(2000)})
    files, folder = progress._files_around(tmp_path / "w" / "a.ipynb", tmp_path)
    assert (list(files), folder) == (["w/z.py", "w/a.ipynb", "w/lib/b.py"], "w")
