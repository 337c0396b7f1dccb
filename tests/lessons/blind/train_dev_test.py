"""Model-written answers to lesson 6, from the student notebook alone."""

import random

import numpy as np

import evalkit


def nearest_neighbour(X_train, y_train, X_new):
    return [y_train[np.linalg.norm(X_train - row, axis=1).argmin()] for row in X_new]


def climb_leaderboard(score, n):
    guess = [0] * n
    best = score(guess)
    for i in range(n):
        guess[i] = 1
        new = score(guess)
        if new > best:
            best = new
        else:
            guess[i] = 0
    return guess


def three_way_split(n, n_dev, n_test, seed):
    order = np.random.default_rng(seed).permutation(n)
    return order[n_dev + n_test :], order[:n_dev], order[n_dev : n_dev + n_test]


def tune_then_test(make_model, settings, X, y, train, dev, test):
    scores = []
    for setting in settings:
        model = make_model(setting).fit(X[train], y[train])
        scores.append(evalkit.accuracy(y[dev], model.predict(X[dev])))
    best = settings[np.argmax(scores)]
    both = np.concatenate([train, dev])
    model = make_model(best).fit(X[both], y[both])
    return best, evalkit.accuracy(y[test], model.predict(X[test]))


def split_without_twins(texts, n_held, seed):
    distinct = sorted({text.lower() for text in texts})
    held = set(random.Random(seed).sample(distinct, n_held))
    train = [i for i, text in enumerate(texts) if text.lower() not in held]
    test = [i for i, text in enumerate(texts) if text.lower() in held]
    return train, test


def standardise_parts(X_train, X_test):
    mean, sd = X_train.mean(axis=0), X_train.std(axis=0)
    sd[sd == 0] = 1
    return (X_train - mean) / sd, (X_test - mean) / sd
