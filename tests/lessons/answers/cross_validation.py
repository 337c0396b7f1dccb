"""Model-written right answers to lesson 8, in other styles than the master's."""

import itertools
import random

import numpy as np

import evalkit

#: Mutants of the master's answers that are right answers too, with the reason.
EQUIVALENT = {"loo_mse: return evalkit.mse(predictions, y)": "the MSE is symmetric"}


def kfold__shuffled_blocks(n, k):
    blocks = np.array_split(np.random.default_rng(5).permutation(n), k)
    for j, test in enumerate(blocks):
        yield np.concatenate(blocks[:j] + blocks[j + 1 :]), test


def kfold__lists(n, k):
    tests = [range(j * n // k, (j + 1) * n // k) for j in range(k)]
    return [[[i for i in range(n) if i not in test], list(test)] for test in tests]


def fold_scores__chained(make_model, X, y, folds, measure):
    return np.array([measure(y[b], make_model().fit(X[a], y[a]).predict(X[b])) for a, b in folds])


def fold_scores__fits_first(make_model, X, y, folds, measure):
    models = [make_model().fit(X[train[::-1]], y[train[::-1]]) for train, _ in folds]
    pairs = zip(models, folds, strict=True)
    return [measure(y[test], model.predict(X)[test]) for model, (_, test) in pairs]


def loo_mse__polyfit(x, y, degree):
    total = 0
    for i in range(len(x)):
        rest = np.arange(len(x)) != i
        total += (y[i] - np.polyval(np.polyfit(x[rest], y[rest], degree), x[i])) ** 2
    return total / len(x)


def loo_mse__splitter(x, y, degree):
    return np.mean(
        [
            (y[test] - np.polynomial.Polynomial.fit(x[train], y[train], degree)(x[test])) ** 2
            for train, test in evalkit.leave_one_out(len(x))
        ]
    )


def stratified_kfold__dealer(y, k):
    tests, turn = [[] for _ in range(k)], itertools.cycle(range(k))
    for label in dict.fromkeys(y):
        members = [i for i in range(len(y)) if y[i] == label]
        random.Random(1).shuffle(members)
        for i in members:
            tests[next(turn)].append(i)
    return [(set(range(len(y))) - set(test), test) for test in tests]


def stratified_kfold__ranks(y, k):
    fold = np.argsort(np.argsort(y)) % k
    return [(np.where(fold != j)[0], np.where(fold == j)[0]) for j in range(k)]


def grouped_kfold__through_kfold(groups, k):
    names = np.unique(groups)
    return [
        tuple(np.where(np.isin(groups, names[part]))[0] for part in split)
        for split in evalkit.kfold(len(names), k)
    ]


def grouped_kfold__dictionary(groups, k):
    fold = {group: i % k for i, group in enumerate(dict.fromkeys(groups))}
    for j in range(k):
        test = [i for i, group in enumerate(groups) if fold[group] == j]
        yield [i for i in range(len(groups)) if i not in test], test


def out_of_fold__one_at_a_time(make_model, X, y, folds):
    found = {}
    for train, test in folds:
        model = make_model().fit(X[train], y[train])
        found |= {i: model.predict(X[[i]])[0] for i in test}
    return [found[i] for i in range(len(y))]


def out_of_fold__sorted_back(make_model, X, y, folds):
    parts = [make_model().fit(X[train], y[train]).predict(X[test]) for train, test in folds]
    return np.concatenate(parts)[np.argsort(np.concatenate([test for _, test in folds]))]
