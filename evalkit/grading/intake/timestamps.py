"""The time of a submission, as nbgrader, Sakai and Gradescope write it."""

import re
from contextlib import suppress
from datetime import UTC, datetime

from evalkit.grading.intake.archive import Entry
from evalkit.grading.intake.claims import Reading

FILE = "timestamp.txt"


def parse(text: str) -> datetime | None:
    """The time in UTC and without a zone, as in nbgrader's gradebook.

    >>> str(parse("2024-09-24 21:26:00 -07:00")), str(parse("20240924212600000"))
    ('2024-09-25 04:26:00', '2024-09-24 21:26:00')
    """
    text = text.strip()
    with suppress(ValueError, OverflowError):
        if re.fullmatch(r"\d{17}", text):  # Older versions of Sakai.
            return datetime.strptime(text, "%Y%m%d%H%M%S%f")
        moment = datetime.fromisoformat(re.sub(r" +[A-Za-z][\w/]*$| (?=[+-])", "", text))
        return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    return None


def read(stamp: Entry, reading: Reading) -> datetime | None:
    """The time in a `timestamp.txt`. The file is then ignored, or reported if it holds none."""
    submitted = parse(stamp.text()[:100])
    if submitted:
        reading.ignored[stamp] = "the record of the time of submission"
    else:
        reading.unclaimed[stamp] = "it does not hold a time such as 2024-09-24 21:26:00 UTC"
    return submitted
