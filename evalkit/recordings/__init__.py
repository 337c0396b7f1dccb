"""Outputs that three small language models really wrote, recorded by scripts/record_outputs.py.

provenance.json gives each model's revision and licence, the prompts and the decoding settings.
`evalkit.datasets` offers the loaders. Every call returns a fresh table.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

from evalkit.generation import normalise_answer

if TYPE_CHECKING:
    import pandas as pd

_words = cache(normalise_answer)


def model_answers() -> pd.DataFrame:
    """What three models answered, in four prompts, when asked for a country's official language.

    Columns: prompt (1 to 4), country (or other territory), model, output (model-written), accepted
    (a tuple of the official languages) and correct. `correct` is derived from the CLDR by a rule:
    the first language that the output names must be in `accepted`. The rule does not know other
    names for a language, such as "Kiswahili". The rows of one country form a group.

    Credit: flan-t5-small and flan-t5-base by Google, and SmolLM2-135M-Instruct by Hugging Face (all
    Apache-2.0). The questions come from the Unicode CLDR, through Babel.

    >>> model_answers().query("country == 'Austria' and prompt == 2")["output"].tolist()
    ['Austrian', 'German', 'The official language of Austria is German.']
    """
    return _scored("answers").copy()


def model_samples() -> pd.DataFrame:
    """Twenty sampled answers of flan-t5-base to each of 100 questions, with prompt 2.

    Columns: country, output (model-written), accepted and correct, as in `model_answers`. The
    samples are independent draws from the model's own probabilities, at temperature 1.

    Credit: flan-t5-base by Google (Apache-2.0), and the Unicode CLDR.

    >>> model_samples().shape
    (2000, 4)
    """
    return _scored("samples").copy()


def model_choices() -> pd.DataFrame:
    """Two models' answers to 120 multiple-choice questions, with the right option in each position.

    Columns: country, options (a tuple of four), right (its letter), model, output (model-written)
    and chosen (the letter with which the output starts, or "").

    Credit: flan-t5-small and flan-t5-base by Google (Apache-2.0), and the Unicode CLDR.

    >>> model_choices().shape
    (960, 6)
    """
    table = _read("choices")
    return table.assign(options=_as_tuples(table["options"]), chosen=_letters(table["output"]))


def model_translations() -> pd.DataFrame:
    """Two models' translations of the countries' names into German.

    Columns: country, model, output (model-written) and german (the CLDR's name).

    Credit: flan-t5-small and flan-t5-base by Google (Apache-2.0), and the Unicode CLDR.

    >>> model_translations().query("country == 'Brazil'")["output"].tolist()
    ['Brazil', 'Brasilien']
    """
    return _read("translations").merge(_read("questions")[["country", "german"]], how="left")


def judge_verdicts() -> pd.DataFrame:
    """Two models' verdicts on the answers to prompt 2 in `model_answers`.

    Columns: country, model (which wrote the answer), in_sentence, judge, reply (model-written),
    output, accepted, gold and passed. `gold` is the column `correct` of `model_answers`, derived
    from the CLDR by a rule. `passed` says whether the reply is "yes". The judge was given the
    accepted answers. Where `in_sentence` is true, it saw "The official language of … is …." around
    the output.

    Credit: the judges are flan-t5-small and flan-t5-base by Google (Apache-2.0). The answers are
    credited in `model_answers`.

    >>> judge_verdicts().query("not in_sentence").groupby(["judge", "model"]).ngroups
    6
    """
    answers = _scored("answers").query("prompt == 2").drop(columns="prompt")
    table = _read("verdicts").merge(answers.rename(columns={"correct": "gold"}), how="left")
    return table.assign(passed=table["reply"].str.lower() == "yes")


def judge_preferences() -> pd.DataFrame:
    """Two models' choices between two answers to each of 100 questions, shown in both orders.

    Columns: country, model_a and model_b (which wrote the answers shown as A and as B), judge,
    reply (model-written) and chosen (the letter with which the reply starts, or ""). The answers
    are those of flan-t5-small and flan-t5-base to prompt 2 in `model_answers`.

    Credit: flan-t5-small and flan-t5-base by Google (Apache-2.0), and the Unicode CLDR.

    >>> judge_preferences().shape
    (400, 6)
    """
    table = _read("preferences")
    return table.assign(chosen=_letters(table["reply"]))


def first_language(output: str, country: str, languages: Iterable[str]) -> str:
    """The first of the languages that the output names in whole words, outside the country's name.

    All texts are normalised. Of two names that start at one word, the longer counts. It is "" if
    the output names none.

    >>> first_language("In French Guiana: dutch, or French.", "French Guiana", ["French", "Dutch"])
    'Dutch'
    """
    text = f" {_words(output)} ".replace(" ", "  ").replace(_spaced(country), " ")
    found = [(text.find(_spaced(name)), -len(name), name) for name in languages]
    return min((each for each in found if each[0] >= 0), default=(0, 0, ""))[2]


@cache
def _spaced(name: str) -> str:
    """Each word between two spaces of its own, so that neighbouring matches share none."""
    return "".join(f" {word} " for word in _words(name).split())


@cache
def _scored(name: str) -> pd.DataFrame:
    questions = _read("questions").set_index("country")
    accepted = _as_tuples(questions["accepted"])
    languages = set().union(*accepted)
    table = _read(name)
    table["accepted"] = table["country"].map(accepted)
    rows = table[["output", "country", "accepted"]].to_numpy()
    table["correct"] = [first_language(text, place, languages) in ok for text, place, ok in rows]
    return table


def _as_tuples(texts: pd.Series) -> pd.Series:
    return texts.str.split("|").map(tuple)


def _letters(texts: pd.Series) -> pd.Series:
    return texts.str.extract(r"^\(?([A-D])\b", expand=False).fillna("")


def _read(name: str) -> pd.DataFrame:
    """A model may write "None", "NA" or nothing at all, and these stay text."""
    import pandas as pd

    with (files(__name__) / f"{name}.csv").open("rb") as file:
        return pd.read_csv(file, keep_default_na=False)
