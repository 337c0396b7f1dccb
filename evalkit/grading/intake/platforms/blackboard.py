"""Blackboard: `<Assignment>_alee_attempt_2024-09-24-21-26-05_<file>`, and a receipt in `.txt`."""

import re
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import pairwise

from evalkit.grading.intake.archive import Entry, Parts
from evalkit.grading.intake.claims import Batch, Claim, Found, Reading, named_files, order, place
from evalkit.grading.intake.identity import Person
from evalkit.grading.intake.names import shared_start

# The word before the time is "attempt" in the instructor's language.
_NAME = re.compile(
    r"(?P<head>[^_]*_.+?)_(?P<word>[^\W\d_]+)_(?P<time>[0-9]{4}(?:-[0-9]{2}){5})"
    r"(?:\.txt|_(?P<file>.+))"
)


def find(paths: Collection[Parts]) -> Found:
    return named_files(_NAME.fullmatch, paths)


def _person(receipt: Entry, head: str) -> Person | None:
    """The person in a receipt's first line, `Name: Ann Lee (alee)`."""
    line = receipt.text().partition("\n")[0][:1000]
    match = re.fullmatch(r".*?[:：]\s*(.*?)\s*\(([^()]+)\)\s*", line)
    if match and head.endswith("_" + match[2]):
        return Person(match[2], match[1], "blackboard", match[2])
    return None


def _people(heads: set[str], with_receipt: dict[str, Person]) -> dict[str, Person]:
    """Both the assignment and the username may hold underscores.

    Without a receipt to say where one ends, the assignment is what the other receipts show, or
    what all the names share.
    """
    titles = {head.removesuffix(person.label) for head, person in with_receipt.items()}
    shared, people = shared_start(heads, "_"), dict(with_receipt)
    for head in heads - with_receipt.keys():
        title = max((t for t in titles if head.startswith(t)), key=len, default=shared)
        user = head.removeprefix(title) if title else head.partition("_")[2]
        people[head] = Person(user, "", "blackboard", user)
    return people


def _time(text: str) -> datetime | None:
    with suppress(ValueError):
        return datetime.strptime(text, "%Y-%m-%d-%H-%M-%S")
    return None


def _renamed(strays: list[Entry], receipts: list[Claim]) -> list[Claim]:
    """Files whose names Blackboard changed. A receipt ends with each file's old and new name."""
    by_path = {entry.parts: entry for entry in strays}
    mentions: dict[Entry, dict[Claim, str]] = defaultdict(dict)
    for receipt in receipts if strays else ():
        listed = re.findall(r"^\t[^:\n]+: (.+)$", receipt.entry.text(), re.MULTILINE)
        for old, new in pairwise(listed):
            if stray := by_path.get((*receipt.entry.parts[:-1], new)):
                mentions[stray][receipt] = old
    return [
        replace(receipt, entry=stray, place=(old,))
        for stray, names in mentions.items()
        if len(names) == 1
        for receipt, old in names.items()
    ]


def read(batch: Batch) -> Reading:
    reading, found = Reading("blackboard"), find(batch.paths)
    named = [(e, d, m) for e, d in batch.each(found) if (m := _NAME.fullmatch(e.parts[d]))]
    with_receipt = {
        match["head"]: person
        for entry, _, match in named
        if not match["file"] and (person := _person(entry, match["head"]))
    }
    if not with_receipt and all(match["word"] != "attempt" for _, _, match in named):
        reading.doubt = "it has none of the receipts that Blackboard adds"
    people = _people({match["head"] for _, _, match in named}, with_receipt)
    receipts: list[Claim] = []
    for entry, depth, match in named:
        person, submitted = people[match["head"]], _time(match["time"])
        title = match["head"].removesuffix("_" + person.label)
        claim = Claim(
            entry, person, place(entry, depth, match), submitted, order(submitted), assignment=title
        )
        (reading.claims if match["file"] else receipts).append(claim)
        reading.folders.add(entry.parts[:depth])
    reading.claims += _renamed([e for e in batch.entries if e.parts not in found], receipts)
    with_files = {(c.person, c.assignment, c.attempt) for c in reading.claims}
    for receipt in receipts:
        if (receipt.person, receipt.assignment, receipt.attempt) in with_files:
            reading.ignored[receipt.entry] = "Blackboard's receipt for an attempt"
        else:  # The student typed their answer, and the receipt holds it.
            reading.claims.append(receipt)
    return reading
