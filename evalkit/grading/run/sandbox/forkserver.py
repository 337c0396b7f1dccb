"""The program that submissions run in.

    python -m evalkit.grading.run.sandbox.forkserver [DESCRIPTOR]

Given the descriptor of a socket, it stays warm and forks a child for each request, which saves
every submission the imports. Without one, it serves a single submission over stdin and stdout.
"""

import contextlib
import gc
import importlib
import json
import os
import pickle
import random
import signal
import socket
import sys
import tempfile
from typing import IO, Any

import numpy as np

from evalkit.grading.run.sandbox import channel, confine
from evalkit.grading.run.sandbox.workspace import Workspace, make_shell

_MB = 2**20
_LARGEST_FILE = 256 * _MB


def serve(workspace: Workspace, requests: IO[bytes], replies: IO[bytes]) -> None:
    """Answer the supervisor until it hangs up. Requests are pickled; replies are only JSON."""
    # Bound now, so that a student's patching of these modules does not garble the conversation.
    encode, load = json.JSONEncoder().encode, pickle.loads
    send, receive = channel.send, channel.receive
    workspace.announce = lambda line: send(replies, b"%d" % line)
    methods: dict[str, Any] = {"run": workspace.run, "test": workspace.test}
    with contextlib.suppress(EOFError):
        try:
            _move_in(workspace, **load(receive(requests)))
        except OSError as error:
            send(replies, encode({"refused": str(error)}).encode())
            return
        send(replies, b"{}")
        while True:
            method, arguments = load(receive(requests))
            send(replies, encode(methods[method](*arguments)).encode())


def _move_in(
    workspace: Workspace,
    scratch: str,
    directory: str,
    readable: list[str] | None,
    memory_mb: int,
    output_mb: float,
) -> None:
    os.chdir(directory)
    os.environ.update(HOME=scratch, TMPDIR=scratch)
    tempfile.tempdir = scratch
    sys.path.append(directory)
    workspace.max_output = int(output_mb * _MB)
    # An answer that draws random numbers gets the same grade each time, whoever ran before it.
    random.seed(0)
    np.random.seed(0)
    if sys.platform == "linux":
        import resource

        with open("/proc/self/statm", "rb") as sizes:
            room = int(sizes.read().split()[0]) * resource.getpagesize() + memory_mb * _MB
        limits = {resource.RLIMIT_AS: room, resource.RLIMIT_FSIZE: _LARGEST_FILE}
        for kind, limit in (limits | {resource.RLIMIT_CORE: 0}).items():
            resource.setrlimit(kind, (limit, limit))
        confine.die_with_parent()
    if readable is not None:
        confine.confine(scratch, readable)


def _fork_on_request(workspace: Workspace, control: socket.socket) -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        request, descriptors, _, _ = socket.recv_fds(control, 2**16, 1)
        if not descriptors:
            return
        for module in request.decode().split():
            if module not in sys.modules:
                with contextlib.suppress(ImportError):
                    importlib.import_module(module)
        gc.freeze()  # Collecting would touch, and so copy, every page that the child inherits.
        if (pid := os.fork()) == 0:
            try:
                control.close()
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                stream = open(descriptors[0], "rb"), open(descriptors[0], "wb")  # noqa: SIM115
                serve(workspace, *stream)
            finally:
                os._exit(0)
        os.close(descriptors[0])
        control.send(str(pid).encode())


def main() -> None:
    requests, replies = os.dup(0), os.dup(1)
    workspace = Workspace(make_shell(os.getcwd()))
    nothing = os.open(os.devnull, os.O_RDWR)
    for standard in (0, 1, 2):
        os.dup2(nothing, standard)
    if len(sys.argv) > 1:
        _fork_on_request(workspace, socket.socket(fileno=int(sys.argv[1])))
    else:
        with open(requests, "rb") as incoming, open(replies, "wb") as outgoing:
            serve(workspace, incoming, outgoing)
    os._exit(0)


if __name__ == "__main__":
    # IPython takes over `__main__` for the student, so run from the module under its own name.
    importlib.import_module("evalkit.grading.run.sandbox.forkserver").main()
