"""One user number under several names: a student who changed their name, or a wrong reading."""

from collections import defaultdict
from dataclasses import replace
from itertools import combinations

from evalkit.grading.intake.claims import Claim, Reading
from evalkit.grading.intake.names import shared_length, some

_SHORTEST_NAME = 3


def _could_be_renamed(one: str, other: str) -> bool:
    """A person changes their first name or their last, and keeps the other."""
    start = one[: shared_length(one, other)]
    end = one[::-1][: shared_length(one[::-1], other[::-1])]
    return any(kept.strip().isalpha() and len(kept) >= _SHORTEST_NAME for kept in (start, end))


def unite(reading: Reading) -> None:
    """Give all files of a user number the name on its latest attempt. Doubt unrelated names."""
    by_number: dict[str, list[Claim]] = defaultdict(list)
    for claim in reading.claims:
        by_number[claim.person.platform_id].append(claim)
    latest = {}
    for number, claims in by_number.items():
        latest[number] = max(claims, key=lambda claim: (claim.attempt, claim.person.label)).person
        names = {claim.person.name for claim in claims}
        if not all(_could_be_renamed(*pair) for pair in combinations(names, 2)):
            reading.doubt = f"{some(names)} would be one student, with the number {number}"
    reading.claims = [replace(c, person=latest[c.person.platform_id]) for c in reading.claims]
