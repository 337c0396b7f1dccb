"""Showing a message once: as a card in Jupyter, and as plain text everywhere else."""

import sys
import textwrap
from typing import Any

_WIDTH = 84
_ERROR_CARD = "evalkit-error"
#: Jupyter cannot style an error output, so the card above it takes its place.
_HIDE_THE_ERROR = (
    f"<style>.jp-OutputArea-child:has(.{_ERROR_CARD}) + .jp-OutputArea-child:has("
    '[data-mime-type="application/vnd.jupyter.stderr"],'
    '[data-mime-type="application/vnd.jupyter.error"]){display:none}</style>'
)


def shell() -> Any:
    """The IPython shell of this Jupyter kernel, or None outside a kernel."""
    ipython = sys.modules.get("IPython")
    found = ipython.get_ipython() if ipython else None
    return found if hasattr(found, "kernel") else None


def is_interactive() -> bool:
    """Whether a person ran this cell. nbgrader, nbval and nbconvert allow no keyboard input."""
    request = shell().get_parent() if shell() else {}
    return bool(request.get("content", {}).get("allow_stdin"))


def show(text: str, *, html: str = "", markdown: str = "") -> None:
    """Show the same message in the best form that the reader's program supports."""
    if shell() is None:
        print(text)
        return
    forms = {"text/plain": text, "text/html": html, "text/markdown": markdown}
    shell().display_pub.publish({kind: form for kind, form in forms.items() if form})


def wrap(text: str, *, hanging: bool = False) -> str:
    return textwrap.fill(text, _WIDTH, subsequent_indent="  " * hanging, break_on_hyphens=False)


class ShownAsCard(Exception):
    """An error that is a message to the student, so IPython shows no traceback for it."""

    _was_shown = False

    def card(self) -> str:
        """The whole message as HTML."""
        raise NotImplementedError

    def summary(self) -> str:
        """One line for the error output, which some programs show below the card."""
        raise NotImplementedError

    def _render_traceback_(self) -> list[str]:
        # nbgrader and nbval report only the error output. IPython asks again for its history.
        if self._was_shown or not is_interactive():
            return str(self).splitlines()
        self._was_shown = True
        show(str(self), html=f'<div class="{_ERROR_CARD}">{self.card()}{_HIDE_THE_ERROR}</div>')
        return [self.summary()]
