"""The package as a whole: what it imports, its data and its documentation."""

import doctest
import inspect
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import evalkit
from evalkit import datasets
from evalkit.models import language_identifier

PAGE = Path(__file__).parents[2] / "docs" / "reference.md"
LOADERS = [
    datasets.cars,
    datasets.language_names,
    datasets.breast_cancer,
    datasets.digits,
    datasets.diabetes,
    datasets.lecture_points,
    datasets.sleep,
]


def test_importing_and_loading_the_light_data_needs_no_heavy_library():
    code = (
        "import sys, evalkit; evalkit.datasets.cars(); evalkit.datasets.language_names();"
        "print(*{name.split('.')[0] for name in sys.modules})"
    )
    output = subprocess.check_output([sys.executable, "-c", code], cwd=PAGE.parents[1], text=True)
    assert "evalkit" in output.split()
    assert {"matplotlib", "sklearn", "nbgrader", "scipy"}.isdisjoint(output.split())


@pytest.mark.parametrize("name", sorted(set(evalkit.__all__) - {"datasets"}))
def test_public_names_are_undecorated_and_documented(name):
    public = getattr(evalkit, name)
    assert inspect.isclass(public) or inspect.getsource(public).startswith(f"def {name}(")
    assert ">>>" in public.__doc__
    assert f"`{name}" in PAGE.read_text(encoding="utf-8")


def test_the_examples_in_the_docs():
    result = doctest.testfile(str(PAGE), module_relative=False, encoding="utf-8")
    assert result.attempted > 0 and result.failed == 0


@pytest.mark.parametrize("load", LOADERS)
def test_data_are_credited_and_come_as_fresh_copies(load):
    def parts():
        data = load()
        return data if isinstance(data, tuple) else [data]

    assert "Credit:" in load.__doc__
    for number, part in enumerate(parts()):
        original, cells = np.array(part), getattr(part, "iloc", part)
        cells[0] = cells[len(part) - 1]
        assert not np.array_equal(part, original)
        assert np.array_equal(parts()[number], original)


def test_cars():
    cars = datasets.cars()
    columns = "name mpg horsepower weight cylinders displacement acceleration year origin"
    assert cars.columns.tolist() == columns.split()
    assert cars.index.tolist() == list(range(392)) and cars.notna().all(axis=None)
    assert cars["year"].is_monotonic_increasing and cars["year"][0] == 1970


def test_language_names():
    names, unique = datasets.language_names(), datasets.language_names(unique=True)
    assert names["language"].unique().tolist() == list(datasets.LANGUAGES)
    assert set(names["kind"]) == {"territory", "language", "currency", "script"}
    counts = names["text"].value_counts()
    assert sorted(unique["text"]) == sorted(counts.index[counts == 1])
    # Babel 2.19 has 15,400 and 6,513; other versions differ a little.
    assert (len(names), len(unique)) == pytest.approx((15_400, 6_513), rel=0.1)


def test_the_language_identifier_scores_what_the_lessons_say():
    names = datasets.language_names(unique=True)
    y = names["language"]
    folds = evalkit.stratified_kfold(y, 5)
    result = evalkit.cross_validate(
        language_identifier(), names["text"], y, folds, evalkit.accuracy
    )
    scores = [evalkit.f_score(y, result.predictions, average=a) for a in ("micro", "macro")]
    assert scores == pytest.approx([0.65, 0.60], abs=0.03)


def test_the_language_identifier_takes_its_settings():
    model = language_identifier(ngram_range=(2, 2), alpha=5)
    assert (model[0].ngram_range, model[1].alpha) == ((2, 2), 5)
