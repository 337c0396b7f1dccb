"""The look that all figures share, and how a figure or widget reaches a notebook."""

import base64
import functools
import html
import io
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ParamSpec

import matplotlib as mpl
from cycler import cycler
from matplotlib.figure import Figure

if TYPE_CHECKING:
    import ipywidgets

P = ParamSpec("P")

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, ORANGE, GREEN = "#0072B2", "#E69F00", "#009E73"
RED, PURPLE, SKY = "#D55E00", "#CC79A7", "#56B4E9"
INK, GREY, PALE = "#222222", "#767676", "#E4E4E4"

_PIXELS_PER_INCH = 96
_SHARPNESS = 1.5
_STYLE: dict[Any, Any] = {
    # A white card of its own keeps a figure readable in JupyterLab's dark theme.
    "figure.facecolor": "white",
    "figure.titlesize": 12,
    "figure.titleweight": "bold",
    "figure.constrained_layout.h_pad": 0.07,
    "figure.constrained_layout.w_pad": 0.07,
    "font.size": 10,
    "text.color": INK,
    "axes.facecolor": "white",
    "axes.prop_cycle": cycler(color=[BLUE, ORANGE, GREEN, RED, PURPLE, SKY]),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.titlesize": 10.5,
    "axes.titlelocation": "left",
    "axes.axisbelow": True,
    "grid.color": PALE,
    "legend.frameon": False,
    "lines.linewidth": 2,
    "xtick.color": INK,
    "ytick.color": INK,
}


class Picture:
    """A finished figure with its alt text. It shows itself as the last value of a cell."""

    def __init__(self, figure: Figure, title: str, alt: str) -> None:
        """`title` states the finding; `alt` says what is drawn, for those who cannot see it."""
        figure.suptitle(title, x=0.012, ha="left", wrap=True)
        buffer = io.BytesIO()
        figure.savefig(buffer, format="png", dpi=_PIXELS_PER_INCH * _SHARPNESS)
        self.figure = figure
        self.png = buffer.getvalue()
        self.alt = f"{title.rstrip('.')}. {alt}"

    def __repr__(self) -> str:
        return f"Figure: {self.alt}"

    def _repr_html_(self) -> str:
        # An image/png output would lose its alt text in JupyterLab.
        return (
            f'<img alt="{html.escape(self.alt)}" style="max-width:100%" '
            f'width="{self.figure.get_figwidth() * _PIXELS_PER_INCH:.0f}" '
            f'src="data:image/png;base64,{base64.b64encode(self.png).decode()}">'
        )


def styled(draw: Callable[P, Picture]) -> Callable[P, Picture]:
    """Draw in the course's style, leaving the student's own Matplotlib settings alone."""

    @functools.wraps(draw)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> Picture:
        with mpl.rc_context(_STYLE):
            return draw(*args, **kwargs)

    return wrapper


def canvas(
    columns: int = 1, rows: int = 1, height: float = 3.6, **options: Any
) -> tuple[Figure, Any]:
    """A figure of the course's width, and its axes. `options` go to `Figure.subplots`."""
    figure = Figure(figsize=(7.6, height), layout="constrained")
    return figure, figure.subplots(rows, columns, **options)


def slider(label: str, values: Sequence[Any], start: Any) -> "ipywidgets.Widget":
    """A slider over the given values, for `explore`."""
    import ipywidgets

    return ipywidgets.SelectionSlider(
        description=label,
        options=[(f"{v:g}" if isinstance(v, float) else str(v), v) for v in values],
        value=start,
        continuous_update=False,
        style={"description_width": "initial"},
        layout={"width": "min(36em, 95%)"},
    )


def explore(draw: Callable[..., Picture], **controls: "ipywidgets.Widget") -> "ipywidgets.Widget":
    """Controls above a picture that is drawn again, from their values, whenever one moves."""
    import ipywidgets

    view = ipywidgets.HTML()

    def redraw(_: Any = None) -> None:
        view.value = draw(**{name: c.value for name, c in controls.items()})._repr_html_()

    for control in controls.values():
        control.observe(redraw, "value")
    redraw()

    class Explorer(ipywidgets.VBox):
        def __repr__(self) -> str:
            return "An interactive figure. Run this cell in JupyterLab to use it."

    return Explorer([*controls.values(), view])
