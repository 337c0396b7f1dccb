"""The checks that the lessons call, and the vocabulary in which exercises are written."""

from evalkit.exercises.notebook import CheckFailed, check, hint, model_answer, solution
from evalkit.exercises.shapes import (
    Boolean,
    Indices,
    Integer,
    Label,
    Many,
    Mapping,
    Matrix,
    Number,
    Record,
    Tuple,
    Vector,
    same,
)
from evalkit.exercises.spec import Case, Exercise, Seen, require

__all__ = [
    "Boolean",
    "Case",
    "CheckFailed",
    "Exercise",
    "Indices",
    "Integer",
    "Label",
    "Many",
    "Mapping",
    "Matrix",
    "Number",
    "Record",
    "Seen",
    "Tuple",
    "Vector",
    "check",
    "hint",
    "model_answer",
    "require",
    "same",
    "solution",
]
