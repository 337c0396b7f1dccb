"""Model-written answers to lesson 13, from the student notebook alone."""

import numpy as np

import evalkit


def scrambled_scores(evaluate, X, y, repeats, seed):
    rng = np.random.default_rng(seed)
    return [evaluate(X, rng.permutation(y)) for _ in range(repeats)]


def balance_training(y, folds):
    balanced = []
    for train, test in folds:
        classes, counts = np.unique(y[train], return_counts=True)
        extra = [
            np.random.choice(train[y[train] == label], counts.max() - count)
            for label, count in zip(classes, counts, strict=True)
        ]
        balanced.append((np.concatenate([train, *extra]), test))
    return balanced


def accuracy_on_surest(y_true, y_pred, confidence, m):
    surest = sorted(range(len(y_true)), key=lambda i: confidence[i], reverse=True)[:m]
    return np.mean(y_true[surest] == y_pred[surest])


def weigh_inside(weigher, model, X, y, folds):
    scores = []
    for train, test in folds:
        weigher.fit(X[train], y[train])
        weighted = weigher.transform(X)
        model.fit(weighted[train], y[train])
        scores.append(evalkit.accuracy(y[test], model.predict(weighted[test])))
    return scores


def tuned_differences(dev_a, test_a, dev_b, test_b):
    return [
        test_a[i, np.argmax(dev_a[i])] - test_b[i, np.argmax(dev_b[i])] for i in range(len(dev_a))
    ]


def honest_verdict(a, b, n_train, n_test, margin):
    low, high = evalkit.corrected_t_test(a, b, n_train=n_train, n_test=n_test).interval
    if -margin < low and high < margin:
        return low, high, "negligible"
    if low > 0:
        return low, high, "A"
    if high < 0:
        return low, high, "B"
    return low, high, "undecided"
