"""Cell outputs that respond in the browser, with no kernel, and still read well without scripts."""

from functools import cache
from importlib.resources import files

#: If this environment variable is set, an interactive figure draws only its first state.
STILL_VARIABLE = "EVALKIT_STILL_FIGURES"
_START = """(root => {{
{keys}
{script}
root.querySelector(":scope > .evalkit-still").remove();
root.querySelector(":scope > .evalkit-live").hidden = false;
}})(document.currentScript.parentElement);"""


@cache
def asset(package: str, name: str) -> str:
    """The text of a script or a style sheet that lies in one of evalkit's packages."""
    return files(package).joinpath(name).read_text(encoding="utf-8")


def output(*, still: str, live: str, style: str, script: str) -> str:
    """HTML that shows `still` until `script` has run, and `live` from then on.

    JupyterLab removes scripts and style sheets from a notebook that it does not trust, so `still`
    may use inline styles only. In `script`, the variable `root` is the element around both parts.
    """
    start = _START.format(keys=asset(__name__, "keys.js"), script=script)
    return (
        f'<div><div class="evalkit-still">{still}</div>'
        # JupyterLab would remove a `hidden` attribute that has no value.
        f'<div class="evalkit-live" hidden="hidden">{live}</div>'
        f"<style>{style}</style><script>{start}</script></div>"
    )
