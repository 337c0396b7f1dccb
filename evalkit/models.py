"""The models that the lessons evaluate. Import them from `evalkit.models`.

Importing this module imports scikit-learn.
"""

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import Pipeline, make_pipeline


def language_identifier(*, ngram_range: tuple[int, int] = (1, 4), alpha: float = 0.3) -> Pipeline:
    """An unfitted naive Bayes classifier over the lower-cased character n-grams of each word.

    `ngram_range` gives the shortest and longest n-gram, and `alpha` is added to every count.
    `model[0]` is the vectoriser and `model[1]` the classifier.

    >>> model = language_identifier().fit(["Frankreich", "Frankrijk"], ["de", "nl"])
    >>> model.predict(["Österreich", "Oostenrijk"]).tolist()
    ['de', 'nl']
    """
    return make_pipeline(
        CountVectorizer(analyzer="char_wb", ngram_range=ngram_range), MultinomialNB(alpha=alpha)
    )
