"""`evalkit start`: a student's working folder."""

import shutil
import subprocess
import sys
from pathlib import Path

from evalkit import content


def copy_lessons(folder: Path) -> tuple[int, int]:
    """Copy the notebooks that the folder lacks. Returns how many were copied and how many kept."""
    released = content.root() / "notebooks"
    sources = [released / "index.ipynb", *content.notebooks(released).values()]
    missing = [path for path in sources if not (folder / path.relative_to(released)).exists()]
    for path in missing:
        target = folder / path.relative_to(released)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, target)
    return len(missing), len(sources) - len(missing)


def open_lab(folder: Path, options: list[str]) -> int:
    """Run JupyterLab on the folder, at the index, until it is shut down."""
    command = [sys.executable, "-m", "jupyterlab", "--LabApp.default_url=/lab/tree/index.ipynb"]
    with subprocess.Popen([*command, *options], cwd=folder) as lab:
        while True:
            try:
                return lab.wait()
            except KeyboardInterrupt:
                pass  # JupyterLab gets the same Ctrl+C, and asks whether to shut down.
