"""The Jupyter settings that hide nbgrader's panels from students."""

import json

#: On Binder the repository is the home folder, so Jupyter reads its settings from this folder.
BINDER_FOLDER = ".jupyter"
_FOR_INSTRUCTORS = ("create-assignment", "formgrader", "course-list")
#: The Assignment List shows only errors without an exchange. Without it the menu is empty.
_FOR_AN_EXCHANGE = ("assignment-list", "menu")


def settings(*, assignment_list: bool = False) -> dict[str, bytes]:
    """The files of a Jupyter configuration folder, by path. The Validate button stays."""
    hidden = _FOR_INSTRUCTORS + (() if assignment_list else _FOR_AN_EXCHANGE)
    page = {"disabledExtensions": {f"@jupyter/nbgrader:{panel}": True for panel in hidden}}
    # The Formgrader's server would also warn at start-up that the folder is no course.
    extensions = {"nbgrader.server_extensions.formgrader": False}
    files = {
        "labconfig/page_config.json": page,
        "jupyter_server_config.d/evalkit.json": {"ServerApp": {"jpserver_extensions": extensions}},
    }
    return {name: (json.dumps(data, indent=2) + "\n").encode() for name, data in files.items()}


def for_binder() -> dict[str, bytes]:
    """The same files, by their paths in a repository."""
    return {f"{BINDER_FOLDER}/{name}": data for name, data in settings().items()}
