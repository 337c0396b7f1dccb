"""Telling from an exception that the grader's surroundings, not the student, may have caused it."""

import errno
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from evalkit.grading.run.sandbox import confine

_PACKAGE_FOLDERS = tuple(confine.package_folders())
_PYTHON = "Python {}.{}".format(*sys.version_info)
NEWER_SYNTAX = f"The notebook uses syntax that is newer than the grader's {_PYTHON}."
#: Names that only some of the supported versions of a library have.
_VERSION_DEPENDENT = {
    "copy": "replace",
    "itertools": "batched",
    "math": "fma isnormal issubnormal sumprod",
    "random": "binomialvariate",
    "statistics": "kde kde_random",
    "typing": "NoDefault ReadOnly TypeAliasType TypeIs override",
    "warnings": "deprecated",
    "numpy": "cumulative_prod cumulative_sum in1d matvec row_stack trapz unstack vecmat",
}


def doubt_about(error: BaseException) -> str:
    """A sentence for the instructor, or "" if the error would be the same in any kernel."""
    return next(filter(None, map(_doubt, _with_causes(error))), "")[:300]


def _with_causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _doubt(error: BaseException) -> str:
    match error:
        case ModuleNotFoundError(name=name):
            return (
                f"The notebook imports `{name}`, which is not installed for the grader's "
                f"{_PYTHON} and was not handed in."
            )
        case ImportError(name=str(module)) if "cannot import name '" in str(error):
            return _version_doubt(module, str(error).split("'")[1])
        case ImportError():
            return f"The grader could not load a package that the notebook imports: {error}."
        case AttributeError(obj=ModuleType(__name__=module), name=str(name)):
            return _version_doubt(module, name)
        case OSError():
            return _system_doubt(error)
        case RuntimeError() if "can't start new thread" in str(error):
            return "The grader's limits did not let the notebook start another thread."
    if package := _package_being_imported(error):
        return f"The grader could not import `{package}`: {type(error).__name__}: {error}."
    return ""


def _package_being_imported(error: BaseException) -> str:
    for frame, _ in traceback.walk_tb(error.__traceback__):
        code = frame.f_code
        if code.co_name == "<module>" and code.co_filename.startswith(_PACKAGE_FOLDERS):
            return str(frame.f_globals.get("__name__"))
    return ""


def _version_doubt(module: str, name: str) -> str:
    if name not in _VERSION_DEPENDENT.get(module, "").split():
        return ""
    return f"The notebook uses `{module}.{name}`, which the grader's version of {module} lacks."


def _system_doubt(error: OSError) -> str:
    path = error.filename if isinstance(error.filename, str | Path) else None
    if isinstance(error, FileNotFoundError):
        return f"The notebook needs a file that was not handed in: {path or error}."
    if error.errno == errno.EACCES and path:
        return f"The grader did not let the notebook use {path}, which is outside its folder."
    if error.errno == errno.EPERM and not path:
        return "The grader did not let the notebook start a process or use the network."
    return f"The notebook's use of a file, a process or the network failed in the grader: {error}."
