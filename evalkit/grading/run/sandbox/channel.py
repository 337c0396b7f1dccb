"""Messages between the supervisor and a child: a length, then that many bytes."""

from typing import IO

MAX_MESSAGE = 32 * 2**20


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
