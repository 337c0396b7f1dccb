"""Messages between the supervisor and a child: a length, then that many bytes.

Requests are pickled, and replies are JSON. Before a reply, a child may send the number of the line
that it is about to run. In place of a reply it may send one of the three notices below, and then
it exits.
"""

from dataclasses import dataclass
from enum import Enum
from typing import IO

MAX_MESSAGE = 32 * 2**20
ENDLESS_LOOP = b"endless loop"
NEEDS_LIBRARY = b"needs library "  #: Followed by the name of a module.
INTERNAL_ERROR = b"internal error "  #: Followed by a traceback.


class StepKind(Enum):
    """What a cell is to the grader."""

    DEMO = "demo"  #: A demonstration, from the source notebook.
    ANSWER = "answer"
    SCRATCH = "scratch"  #: Any other code of the student's.
    TEST = "test"  #: From the source notebook.


@dataclass(frozen=True)
class Setup:
    """The first message to a child."""

    scratch: str
    directory: str  #: The working directory, inside `scratch`.
    memory_mb: int
    output_mb: float
    landlock_version: int  #: 0 leaves the child unconfined.
    readable: list[str]
    loop_patience: float | None  #: Seconds after which a loop is examined. None: never.
    libraries_to_ask_for: frozenset[str]  #: The child leaves their import to the forkserver.


def send(stream: IO[bytes], message: bytes) -> None:
    stream.write(len(message).to_bytes(4, "big") + message)
    stream.flush()


def receive(stream: IO[bytes]) -> bytes:
    """Raises EOFError if the other side has gone, or does not keep to the format."""
    header = stream.read(4)
    size = int.from_bytes(header, "big")
    if len(header) < 4 or size > MAX_MESSAGE or len(message := stream.read(size)) < size:
        raise EOFError
    return message
