"""Turn what the caller passed into clean arrays, or say what is wrong with it.

Everything is read by position: the index of a Series is ignored.
"""

import sys
from collections import defaultdict
from collections.abc import Iterable, Sized
from contextlib import suppress
from itertools import count
from numbers import Integral, Real
from operator import attrgetter
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Values: TypeAlias = ArrayLike | Iterable[Any]
Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]

_NUMBER = (Real, np.bool_)
_HASH_FACTOR = 1_114_117  # Odd, and larger than any character's number.
_SAMPLE = 100  # A match among so many items shows quickly that two columns share a label.


def is_pandas(value: Any, *classes: str) -> bool:
    """Whether the value is of one of these pandas classes, without the slow import of pandas.

    If pandas has not been imported, no such value can exist.
    """
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, attrgetter(*classes)(pandas))


def check_unmasked(values: Any, name: str) -> None:
    """Raise if a masked array, or one in a list, hides a value. `np.asarray` would reveal it."""
    if isinstance(values, np.ma.MaskedArray):
        _refuse_missing(np.ma.getmaskarray(values), name)
    elif isinstance(values, list | tuple):
        types = set(map(type, values))
        if any(issubclass(kind, np.ma.MaskedArray) for kind in types):
            _refuse_missing(np.array([np.ma.is_masked(item) for item in values]), name)
        elif types & {list, tuple}:
            for position, row in enumerate(values):
                check_unmasked(row, f"{name}[{position}]")


def as_array(values: Any, name: str) -> NDArray[Any]:
    """Return an array of any shape."""
    check_unmasked(values, name)
    return np.asarray(values)


def as_vector(values: Any, name: str) -> Any:
    """Return a flat, non-empty NumPy or pandas array. A single column counts as flat."""
    check_unmasked(values, name)
    if is_pandas(values, "Series", "Index"):
        array = values.to_numpy() if isinstance(values.dtype, np.dtype) else values.array
    elif is_pandas(values, "api.extensions.ExtensionArray"):
        array = values
    else:
        # Left to choose a type, NumPy would turn the list [1, "a"] into two strings.
        array = np.asarray(values, dtype=None if hasattr(values, "__array__") else object)
    if array.ndim == 0:
        raise ValueError(f"{name} must be a list, array or Series, not {type(values).__name__}")
    if len(array) == 0:
        raise ValueError(f"{name} is empty")
    if array.shape[1:] not in [(), (1,)]:
        raise ValueError(f"{name} must hold one value an item, but has shape {array.shape}")
    return array[:, 0] if array.ndim == 2 else array


def check_lengths(**columns: Sized) -> None:
    """Raise unless all the columns are equally long."""
    if len({len(column) for column in columns.values()}) > 1:
        lengths = ", ".join(f"{name} has {len(column)}" for name, column in columns.items())
        raise ValueError(f"unequal lengths: {lengths}")


def check_count(value: Any, name: str, minimum: int) -> None:
    """Raise unless the value is a whole number of at least `minimum`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise ValueError(f"{name} must be a whole number of at least {minimum}, not {value!r}")


def check_fraction(value: Any, name: str) -> None:
    """Raise unless the value lies strictly between 0 and 1."""
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise ValueError(f"{name} must be a fraction between 0 and 1, not {value!r}")


def check_size(value: Any, name: str, zero: bool = True) -> None:
    """Raise unless the value is a finite number above 0, or 0 itself where `zero` allows it."""
    if not isinstance(value, Real) or not 0 <= float(value) < np.inf or (value == 0 and not zero):
        bound = "of at least 0" if zero else "above 0"
        raise ValueError(f"{name} must be a finite number {bound}, not {value!r}")


def as_numbers(**columns: Values) -> list[Floats]:
    """Return the columns as equally long vectors of finite float64."""
    arrays = {name: _finite_floats(values, name) for name, values in columns.items()}
    check_lengths(**arrays)
    return list(arrays.values())


def as_codes(**columns: Values) -> tuple[list[Any], list[Indices]]:
    """Return the sorted labels of all the columns, and each column as positions among them.

    >>> as_codes(y_true=["b", "a"], y_pred=["b", "c"])
    (['a', 'b', 'c'], [array([1, 0]), array([1, 2])])
    """
    codes, seen = {}, {}
    for name, values in columns.items():
        codes[name], seen[name] = _factorize(values, name)
    check_lengths(**codes)
    check_one_kind(**seen)
    _refuse_other_spelling(seen)
    labels = list(dict.fromkeys(label for found in seen.values() for label in found))
    with suppress(TypeError):  # Labels with no order, such as an Enum's, stay as they came.
        labels = sorted(labels)
    position = {label: i for i, label in enumerate(labels)}
    return labels, [np.array([position[x] for x in seen[name]])[codes[name]] for name in columns]


def as_labels(**columns: Values) -> list[NDArray[Any]]:
    """Return the columns as arrays that are equal exactly where the labels are."""
    arrays = {name: as_vector(values, name) for name, values in columns.items()}
    kinds = {a.dtype.kind if isinstance(a, np.ndarray) else "O" for a in arrays.values()}
    if kinds <= set("biu") or kinds == {"U"}:  # These cannot hold a missing value or a mixture.
        check_lengths(**arrays)
        first, *others = arrays.values()
        if kinds != {"U"} or all((first[:_SAMPLE] == a[:_SAMPLE]).any() for a in others):
            return [first, *others]
    return as_codes(**arrays)[1]


def as_texts(**columns: Values) -> list[list[str]]:
    """Return the columns as equally long lists of strings."""
    texts = {name: as_targets(**{name: values})[0].tolist() for name, values in columns.items()}
    check_lengths(**texts)
    for name, (first, *_) in texts.items():
        if not isinstance(first, str):
            raise ValueError(f"{name} must hold strings, not {_kind(first)} ({first!r})")
    return list(texts.values())


def as_scored(
    y_true: Values, scores: Values, positive: Any, name: str = "scores"
) -> tuple[NDArray[np.bool_], Floats]:
    """Return which items are positive, and their scores."""
    labels, (true,) = as_codes(y_true=y_true)
    (score,) = as_numbers(**{name: scores})
    check_lengths(y_true=true, **{name: score})
    advice = " (in a metric, with functools.partial)"
    positive = positive_label(positive, labels, advice)
    return np.array([label == positive for label in labels])[true], score


def as_targets(**columns: Values) -> list[NDArray[Any]]:
    """Return columns of either labels or numbers as arrays that a model or a metric can take."""
    arrays = {name: np.asarray(as_vector(values, name)) for name, values in columns.items()}
    check_lengths(**arrays)
    for name, array in arrays.items():
        _check_present(array, name)
    check_one_kind(**{name: array.tolist() for name, array in arrays.items()})
    # scikit-learn refuses numbers that are held as Python objects.
    return [
        np.array(a.tolist()) if a.dtype == object and isinstance(a[0], _NUMBER) else a
        for a in arrays.values()
    ]


def as_predictions(y_true: Values, **predictions: Values) -> list[NDArray[Any]]:
    """Return the truth and each model's predictions. Numbers can be scores for any labels."""
    (true,) = as_targets(y_true=y_true)
    predicted = dict(zip(predictions, as_targets(**predictions), strict=True))
    check_lengths(y_true=true, **predicted)
    labels = {name: a[:1].tolist() for name, a in predicted.items() if a.dtype.kind not in "iuf"}
    check_one_kind(y_true=true[:1].tolist(), **labels)
    return [true, *predicted.values()]


def as_label_list(labels: Values, seen: list[Any]) -> list[Any]:
    """Return the caller's `labels` argument as a list, in the caller's order."""
    codes, listed = _factorize(labels, "labels")
    check_one_kind(**{"the data": seen, "labels": listed})
    if len(set(listed)) < len(codes):
        raise ValueError("labels names a class more than once")
    return listed


def positive_label(positive: Any, labels: list[Any], advice: str = "") -> Any:
    """Return the positive class: the one named, or 1 when the labels are 0/1 or boolean."""
    shown = ", ".join(map(repr, labels[:6])) + (", …" if len(labels) > 6 else "")
    if positive is None:
        if set(labels) <= {0, 1}:
            return 1
        raise ValueError(f"the labels {shown} imply no positive class: pass positive={advice}")
    check_one_kind(**{"the data": labels, "positive": [positive]})
    # A sample of one class may simply hold no positives; with more classes it is a slip.
    if positive not in labels and len(labels) > 1:
        raise ValueError(f"positive={positive!r} is not among the labels {shown}")
    return positive


def check_one_kind(**columns: list[Any]) -> None:
    """Raise if labels that can never be equal, such as 1 and "1", would be compared."""
    examples: dict[str, str] = {}
    for name, labels in columns.items():
        for label in {type(label): label for label in labels}.values():
            kind = _kind(label)
            examples.setdefault(kind, f"{kind} ({label!r} in {name})")
    if len(examples) > 1:
        raise ValueError("labels must be of one kind, but mix " + " with ".join(examples.values()))


def check_spelling(**columns: list[Any]) -> None:
    """Raise if two labels differ only in case or spaces.

    Single letters such as "a" and "A" count as different classes if every column has both.
    """
    first_seen: dict[str, tuple[str, str]] = {}
    sets = [set(labels) for labels in columns.values()]
    for name, labels in columns.items():
        for label in (each for each in dict.fromkeys(labels) if isinstance(each, str)):
            other, place = first_seen.setdefault("".join(label.casefold().split()), (label, name))
            are_letters = len(other) == len(label) == 1
            if other != label and not (are_letters and all({label, other} <= s for s in sets)):
                raise ValueError(
                    f"the labels {other!r} in {place} and {label!r} in {name} differ only in "
                    "case or spaces. If they are one class, spell them alike, for example with "
                    "column.str.strip().str.lower(). Otherwise rename one"
                )


def _refuse_other_spelling(seen: dict[str, list[Any]]) -> None:
    """Columns that share no label would score 0, so see whether their spelling is the cause.

    A measure may be given a small fold, in which two real classes such as "o" and "O" occur by
    chance in one column each. So it is refused only if several true classes are all unmatched.
    """
    (name, labels), *others = seen.items()
    for other_name, other_labels in others:
        if len(labels) > 1 and set(labels).isdisjoint(other_labels):
            check_spelling(**{name: labels, other_name: other_labels})


def _kind(label: Any) -> str:
    if isinstance(label, _NUMBER):
        return "numbers"
    return "strings" if isinstance(label, str) else f"{type(label).__name__} objects"


def _is_missing(value: Any) -> bool:
    if value is None or value is np.ma.masked or is_pandas(value, "api.typing.NAType"):
        return True
    return not isinstance(value, np.ndarray) and bool(value != value)  # Only NaN and NaT.


def _check_present(array: NDArray[Any], name: str) -> None:
    """Raise if any item of a vector is missing."""
    if array.dtype != object:
        _refuse_missing(array != array, name)
    elif not set(map(type, array)) <= {str, int, bool}:
        _refuse_missing(np.fromiter(map(_is_missing, array), dtype=bool), name)


def _refuse_missing(is_missing: NDArray[np.bool_], name: str) -> None:
    if is_missing.any():
        position = ", ".join(map(str, np.argwhere(np.atleast_1d(is_missing))[0]))
        raise ValueError(
            f"{name} has a missing value (NaN, None, NA or masked) at position {position}"
        )


def _factorize(values: Values, name: str) -> tuple[Indices, list[Any]]:
    """Return each item's position among the distinct labels, and those labels."""
    array = as_vector(values, name)
    if not isinstance(array, np.ndarray):  # One of pandas' own arrays, such as a Categorical.
        codes, distinct = array.factorize()
        _refuse_missing(codes < 0, name)
    elif array.dtype.kind in "iu" and array.min() >= 0 and array.max() < len(array):
        small = array.astype(np.intp, copy=False)  # Counting these is faster than sorting them.
        occurs = np.bincount(small) > 0
        codes, distinct = (np.cumsum(occurs) - 1)[small], np.flatnonzero(occurs)
    elif array.dtype.kind in "biufmM":
        _check_present(array, name)
        distinct = np.unique(array)
        codes = np.searchsorted(distinct, array)
    elif array.dtype.kind == "U":
        codes, distinct = _factorize_strings(array, name)
    else:
        codes, distinct = _factorize_objects(array, name)
    labels = [x.item() if isinstance(x, np.generic) else x for x in distinct.tolist()]
    for label in labels:
        if isinstance(label, float) and not label.is_integer():
            raise ValueError(f"{name} holds {label!r}, which looks like a score, not a label")
    return codes, labels


def _factorize_strings(array: NDArray[Any], name: str) -> tuple[Indices, NDArray[Any]]:
    """Number the strings by their hashes, which sort much faster than the strings do."""
    letters = np.ascontiguousarray(array).view(np.uint32).reshape(len(array), -1)
    powers = np.cumprod(np.full(letters.shape[1], _HASH_FACTOR, dtype=np.uint64))
    hashes = np.einsum("ij,j->i", letters, powers)  # Unlike `@`, this makes no widened copy.
    above_lowest = hashes > hashes.min()
    if (above_lowest == (hashes == hashes.max())).all():  # Two classes need no sorting.
        codes = above_lowest.astype(np.intp)
    else:
        codes = np.unique(hashes, return_inverse=True)[1]
    distinct = np.empty(codes.max() + 1, dtype=array.dtype)
    distinct[codes] = array
    if (distinct[codes] != array).any():  # Two different strings have the same hash.
        return _factorize_objects(array, name)
    return codes, distinct


def _factorize_objects(array: NDArray[Any], name: str) -> tuple[Indices, NDArray[Any]]:
    """Number the labels in order of appearance. They need not be sortable."""
    position: defaultdict[Any, int] = defaultdict(count().__next__)
    try:
        codes = np.fromiter(map(position.__getitem__, array.tolist()), np.intp, len(array))
    except TypeError as error:
        _check_present(array, name)
        raise ValueError(f"{name} must hold one label an item ({error})") from None
    if any(_is_missing(label) for label in position if not isinstance(label, str)):
        _check_present(array, name)
    return codes, np.fromiter(position, dtype=object)


def _finite_floats(values: Values, name: str) -> Floats:
    array = np.asarray(as_vector(values, name))
    if array.dtype.kind not in "biuf":
        for example in dict(zip(map(type, array), array, strict=True)).values():
            if not isinstance(example, _NUMBER):
                _check_present(array, name)
                raise ValueError(f"{name} must hold numbers, not {_kind(example)} ({example!r})")
    array = array.astype(np.float64, copy=False)
    if not np.isfinite(array).all():
        _check_present(array, name)
        raise ValueError(f"{name} has an infinite value at position {np.isinf(array).argmax()}")
    return array
