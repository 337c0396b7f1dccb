"""Moodle: `Ann Lee_9000_assignsubmission_file/<file>`, or the same without folders."""

import re
from collections.abc import Collection

from evalkit.grading.intake.archive import Parts
from evalkit.grading.intake.claims import Batch, Claim, Found, Reading, outermost, place
from evalkit.grading.intake.identity import Person

_NAME = re.compile(
    r"(?P<prefix>(?P<name>.*?)_(?P<id>[0-9]+)_assignsubmission_[a-z0-9]+_?)(?P<file>.*)"
)


def find(paths: Collection[Parts]) -> Found:
    return outermost(_NAME.fullmatch, paths)


def read(batch: Batch) -> Reading:
    reading = Reading("moodle")
    for entry, depth in batch.each(find(batch.paths)):
        match = _NAME.fullmatch(entry.parts[depth])
        assert match
        name, number = match["name"], match["id"]
        label = f"{name}-{number}" if name in ("", "Participant") else name
        reading.folders.add(entry.parts[:depth])
        reading.claims.append(
            Claim(
                entry,
                Person(label, name, "moodle", number),
                place(entry, depth, match),
                return_name=match["prefix"] + ("" if match["file"] else "/") + "feedback.html",
            )
        )
    return reading
