"""The scratch folder: a private copy of the files that a notebook may read and write."""

import errno
import shutil
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath

#: What the file system answers to a name that it cannot hold, or that is taken.
_BAD_NAME = {
    errno.EEXIST,
    errno.EILSEQ,
    errno.EINVAL,
    errno.EISDIR,
    errno.ENAMETOOLONG,
    errno.ENOTDIR,
}
_MAX_DEPTH = 50


def _inside(root: Path, relative: str) -> Path:
    """A student's path under `root`, without any drive, root or `..` that would lead out of it."""
    parts = relative.replace("\\", "/").replace("\0", "").split("/")
    kept = [part for part in parts if part != ".." and not PureWindowsPath(part).drive]
    return root.joinpath(*kept[-_MAX_DEPTH:])


def fill(root: Path, files: Mapping[str, Path], folder: str) -> Path:
    """Copy the files into `root`, and return the notebook's working directory.

    A file whose name cannot be used is left out. If two names clash, the later entry is kept.
    """
    directory = _inside(root, folder)
    try:
        directory.mkdir(parents=True, exist_ok=True)
    except (OSError, UnicodeError) as error:
        _raise_unless_bad_name(error)
        # Use the root in its place, so that the files beside the notebook stay beside it.
        targets = {_inside(root, name): path for name, path in files.items()}
        beside = {
            target.relative_to(directory).as_posix(): path
            for target, path in targets.items()
            if target.is_relative_to(directory)
        }
        return fill(root, beside, "")
    for name, path in reversed(list(files.items())):
        target = _inside(root, name)
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            target.touch(exist_ok=False)
            shutil.copyfile(path, target)
        except (OSError, UnicodeError) as error:
            _raise_unless_bad_name(error)
    return directory


def _raise_unless_bad_name(error: OSError | UnicodeError) -> None:
    if isinstance(error, OSError) and error.errno not in _BAD_NAME:
        raise error
