"""Slow imports, which the forkserver does for its children once the first of them needs one.

That child is stopped at the import and started again. So no notebook's time or memory limit is
spent on these libraries, and no result depends on which notebooks were graded before it.
"""

import sys
from collections.abc import Callable, Collection

#: The forkserver is not confined, so it imports no other module at a child's request.
SLOW = frozenset(
    {
        "IPython",
        "asyncio",
        "matplotlib",
        "matplotlib.pyplot",
        "numpy.ma",
        "numpy.polynomial",
        "numpy.testing",
        "pandas",
        "pandas.plotting._matplotlib",
        "scipy",
        "seaborn",
        "sklearn",
        "statistics",
        *(f"scipy.{part}" for part in ("linalg", "optimize", "sparse", "special", "stats")),
        *(f"sklearn.{part}" for part in ("datasets", "ensemble", "linear_model", "metrics")),
        *(f"sklearn.{part}" for part in ("model_selection", "neighbors", "svm", "tree")),
    }
)


def intercept(modules: Collection[str], on_import: Callable[[str], None]) -> None:
    """Call `on_import` before any of these modules is imported for the first time."""

    class Finder:
        def find_spec(self, name: str, *_: object) -> None:
            if name in modules:
                on_import(name)

    sys.meta_path.insert(0, Finder())
