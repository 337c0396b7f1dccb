"""Measures, splits and tests for evaluating models, written to be read.

The truth comes first in every signature. Lists, arrays and Series all work, by position.
In a notebook, `evalkit.recall??` shows a function's source.
"""

from evalkit import datasets
from evalkit.classification import (
    accuracy,
    balanced_accuracy,
    classification_report,
    cohen_kappa,
    error_rate,
    f_score,
    mcc,
    precision,
    recall,
    sensitivity,
    specificity,
)
from evalkit.confusion import binary_counts, class_counts, confusion_matrix
from evalkit.regression import mae, mse, r2, rmse

__all__ = [
    "accuracy",
    "balanced_accuracy",
    "binary_counts",
    "class_counts",
    "classification_report",
    "cohen_kappa",
    "confusion_matrix",
    "datasets",
    "error_rate",
    "f_score",
    "mae",
    "mcc",
    "mse",
    "precision",
    "r2",
    "recall",
    "rmse",
    "sensitivity",
    "specificity",
]
