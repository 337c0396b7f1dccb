"""`evalkit start`: a student's working folder."""

import os
import re
import subprocess
import sys
from pathlib import Path

from evalkit import content
from evalkit.course import files, handouts


def copy_lessons(folder: Path) -> tuple[int, int]:
    """Copy the notebooks and their files, unless the folder has them already.

    Returns how many files were copied, and how many were kept.
    """
    released = content.root() / "notebooks"
    sources = [released / "index.ipynb"]
    for notebook in content.notebooks(released).values():
        beside = handouts.beside(notebook.parent).values()
        sources += [notebook, *(path for path in beside if path.suffix != ".ipynb")]
    missing = [path for path in sources if not os.path.lexists(folder / path.relative_to(released))]
    for path in missing:
        files.write(folder / path.relative_to(released), path.read_bytes())
    return len(missing), len(sources) - len(missing)


def lab_command(options: list[str], *, as_root: bool) -> list[str]:
    """Root's JupyterLab listens only on this computer, unless `options` name another address."""
    command = [sys.executable, "-m", "jupyterlab", "--LabApp.default_url=/lab/tree/index.ipynb"]
    if as_root:
        command.append("--allow-root")
        if not any(re.match(r"--(ServerApp\.)?ip(=|$)", option) for option in options):
            command.append("--ip=127.0.0.1")
    return [*command, *options]


def open_lab(folder: Path, options: list[str]) -> int:
    """Run JupyterLab on the folder, at the index, until it is shut down."""
    command = lab_command(options, as_root=sys.platform != "win32" and os.geteuid() == 0)
    with subprocess.Popen(command, cwd=folder) as lab:
        while True:
            try:
                return lab.wait()
            except KeyboardInterrupt:
                pass  # JupyterLab gets the same Ctrl+C, and asks whether to shut down.
