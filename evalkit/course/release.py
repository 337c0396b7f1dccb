"""`evalkit release`: a repository for a taught class, with no solutions, rubrics or seed."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote, urlsplit

from evalkit import content
from evalkit.course import cells, files, folder, lessons
from evalkit.course.cells import Notebook
from evalkit.course.errors import CourseError
from evalkit.course.student_copy import is_untouched

_LESSON_LINK = re.compile(r"\[([^\]]+)\]\((?:\.\./)?(\d\d-[\w-]+)/\2\.ipynb\)")
_BADGE = "[![Open on Binder](https://mybinder.org/badge_logo.svg)]"
_README = """\
# evalkit: evaluating machine-learning models

Notebook lessons with checks that tell you which mistake you made.

{binder}

Binder keeps nothing after a visit, so download your notebook before you leave.

On your own computer, with Python 3.11 or later, in this folder:

```sh
python -m venv .venv
source .venv/bin/activate    # on Windows: .venv\\Scripts\\activate
pip install .
evalkit start
```

Or, with conda: `conda env create`, `conda activate evalkit`, `evalkit start`.

`evalkit start` copies the lessons into `work/` and opens JupyterLab. `evalkit progress` shows where
you stand. Hand in each lesson's `.ipynb` file.

## Lessons

{lessons}

## Credits

The core of the course follows Çağrı Çöltekin's lecture "Machine learning: evaluation" (Statistical
NLP, University of Tübingen, 2017). `evalkit.datasets` credits the data. See [LICENSE](LICENSE).
"""


def binder_link(repository: str) -> str:
    """The address at which mybinder.org opens a public repository at the course index."""
    if match := re.fullmatch(r"git@([\w.-]+):(.+)", repository):
        repository = f"https://{match[1]}/{match[2]}"
    url = urlsplit(repository)
    path = url.path.strip("/").removesuffix(".git")
    if url.scheme not in ("http", "https") or not path or "@" in url.netloc:
        raise CourseError("--repo takes a public repository's https:// address, with no password.")
    on_github = url.netloc == "github.com" and path.count("/") == 1
    where = f"gh/{quote(path)}" if on_github else f"git/{quote(repository, safe='')}"
    return f"https://mybinder.org/v2/{where}/HEAD?urlpath=lab/tree/notebooks/index.ipynb"


def release(
    target: Path, wanted: Sequence[str] | None, repository: str | None, course: Path | None = None
) -> list[str]:
    """Write the release, from the course's version of the lessons if one is given.

    An earlier release in `target` is updated. Returns the names of the lessons that it now has.
    """
    _refuse_other_folders(target)
    binder = _binder_line(target / "README.md", repository)
    if course is not None:
        with folder.opened(course):
            names = content.notebooks(course / "source")
        available = {name: course / "release" / name / f"{name}.ipynb" for name in names}
    else:
        available = content.notebooks(content.root() / "notebooks")
    chosen = lessons.select(available, wanted)
    present = content.notebooks(target / "notebooks")
    names_now = sorted({*chosen, *present})
    for name in chosen:
        if name in present:
            _refuse_answered(present[name])
    for name in chosen:
        destination = target / "notebooks" / name
        files.write(destination / f"{name}.ipynb", available[name].read_bytes())
        for extra in folder.handouts(available[name].parent):
            files.write(destination / extra.relative_to(available[name].parent), extra.read_bytes())
    index = cells.read(content.root() / "notebooks" / "index.ipynb")
    files.write(target / "notebooks" / "index.ipynb", cells.dumps(_only(index, names_now)))
    _copy_package(target)
    listing = "\n".join(f"- [{name}](notebooks/{name}/{name}.ipynb)" for name in names_now)
    files.write(target / "README.md", _README.format(binder=binder, lessons=listing))
    return names_now


def _binder_line(readme: Path, repository: str | None) -> str:
    if repository:
        return f"{_BADGE}({binder_link(repository)})"
    lines = readme.read_text(encoding="utf-8").splitlines() if readme.exists() else []
    without = "On Binder: give mybinder.org this repository's address."
    return next((line for line in lines if line.startswith(_BADGE)), without)


def _refuse_other_folders(target: Path) -> None:
    readme = target / "README.md"
    is_release = readme.is_file() and readme.read_bytes().startswith(_README[:50].encode())
    occupied = target.exists() and any(not p.name.startswith(".") for p in target.iterdir())
    if (occupied and not is_release) or (target / "solutions").exists():
        raise CourseError(f"{target} is neither empty nor an earlier release. Choose a new folder.")


def _refuse_answered(path: Path) -> None:
    if not is_untouched(cells.read(path), path.stem):
        raise CourseError(f"Someone has worked in {path}. Move it out of the release first.")


def _only(index: Notebook, names: list[str]) -> Notebook:
    """The index, without links to lessons that the release lacks."""
    for cell in index["cells"]:
        cell["source"] = _LESSON_LINK.sub(lambda m: m[0] if m[2] in names else m[1], cell["source"])
    return index


def _copy_package(target: Path) -> None:
    package = content.PACKAGE
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(package, target / "evalkit", ignore=ignore, dirs_exist_ok=True)
    for name in ("environment.yml", "LICENSE"):
        files.write(target / name, (content.root() / name).read_bytes())
    project = (content.root() / "pyproject.toml").read_text(encoding="utf-8")
    project = re.sub(r'(?m)^"solutions" = .*\n', "", project.partition("\n[tool.pytest")[0])
    files.write(target / "pyproject.toml", project)
    if not (target / ".gitignore").exists():
        files.write(target / ".gitignore", ".venv/\n__pycache__/\n.ipynb_checkpoints/\n")
