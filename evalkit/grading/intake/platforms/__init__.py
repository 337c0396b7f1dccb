"""A reader for each learning platform's download."""

from collections.abc import Collection
from typing import Protocol

from evalkit.grading.intake.archive import Parts
from evalkit.grading.intake.claims import Batch, Found, Reading
from evalkit.grading.intake.platforms import (
    blackboard,
    brightspace,
    canvas,
    gradescope,
    moodle,
    sakai,
)


class Reader(Protocol):
    def find(self, paths: Collection[Parts]) -> Found:
        """The paths that have the platform's form. No file is opened."""

    def read(self, batch: Batch) -> Reading:
        """Say whose each of the platform's files is."""


#: The most distinctive forms come first.
READERS: dict[str, Reader] = {
    "gradescope": gradescope,
    "sakai": sakai,
    "moodle": moodle,
    "brightspace": brightspace,
    "blackboard": blackboard,
    "canvas": canvas,
}
