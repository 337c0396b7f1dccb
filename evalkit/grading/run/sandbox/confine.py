"""Confining the current process on Linux: Landlock for files, seccomp for everything else."""

import ctypes
import errno
import os
import platform
import struct
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from evalkit import content
from evalkit.grading.run.sandbox import seccomp

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_WRITE_FILE, _READ_FILE, _READ_DIR = 1 << 1, 1 << 2, 1 << 3
_MAKE_DEVICE, _MOVE_BETWEEN_FOLDERS, _TRUNCATE = 1 << 6 | 1 << 11, 1 << 13, 1 << 14
#: The rights that Landlock controls: from Linux 5.13, from 5.19, and from 6.2.
_RIGHTS = {1: _MOVE_BETWEEN_FOLDERS - 1, 2: _TRUNCATE - 1, 3: 2 * _TRUNCATE - 1}
_SET_DEATH_SIGNAL, _SET_SECCOMP, _SET_NO_NEW_PRIVILEGES = 1, 22, 38
_CAPABILITY_FORMAT, _READ_ANY_USERS_FILES = 0x20080522, 1 << 2

_SYSTEM_PATHS = """
    /lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /usr/share/fonts /usr/share/zoneinfo
    /etc/ld.so.cache /etc/localtime /dev/urandom /proc/cpuinfo /proc/meminfo /proc/stat
    /sys/devices/system/cpu /sys/fs/cgroup
"""
#: By the error that the kernel gives when asked for Landlock's version.
_NO_LANDLOCK = {
    errno.ENOSYS: "this kernel was built without Landlock, or a container hides it; use a computer "
    "or virtual machine whose Linux, 5.13 or later, has Landlock",
    errno.EOPNOTSUPP: "this kernel has Landlock, but it is switched off; add `landlock` to the "
    "kernel's `lsm=` boot parameter and restart",
    errno.EPERM: "a seccomp policy, such as a container's, blocks Landlock's system calls; update "
    "the container runtime, allow the three `landlock_*` calls, or grade outside the container",
}


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def _call(function: str, *arguments: int | bytes | None) -> int:
    values = [ctypes.c_long(a) if isinstance(a, int) else a for a in arguments]
    result = getattr(_libc(), function)(*values)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def landlock_version() -> int:
    """The version of Landlock's ABI. Raises OSError if there is no Landlock."""
    return _call("syscall", _CREATE_RULESET, None, 0, 1)


def unsupported_reason() -> str | None:
    """Why code cannot be confined on this computer and what to do about it, if it cannot."""
    if sys.platform != "linux":
        return "confinement needs Linux; use a Linux computer or virtual machine, or WSL 2"
    if platform.machine() not in seccomp.MACHINES or sys.maxsize < 2**32:
        return "confinement needs a 64-bit Python on an x86 or Arm processor"
    try:
        landlock_version()
    except OSError as error:
        return _NO_LANDLOCK.get(error.errno or 0, f"Landlock does not answer: {error.strerror}")
    return None


def package_folders() -> list[str]:
    """Where this Python finds installed packages."""
    return [path for path in sys.path if path.endswith(("site-packages", "dist-packages"))]


def readable_paths(private: Iterable[Path]) -> list[str]:
    """Python, its packages and the system's libraries, less any private folder inside them."""
    roots = [Path(path) for path in _SYSTEM_PATHS.split()]
    roots += [Path(prefix, "lib") for prefix in (sys.prefix, sys.base_prefix)]
    roots += map(Path, package_folders())
    roots.append(content.PACKAGE)
    hidden = [path.resolve() for path in private]

    def around(path: Path) -> Iterator[Path]:
        if path in hidden:
            return
        if any(path in secret.parents for secret in hidden):
            for child in path.iterdir():
                if not child.is_symlink():
                    yield from around(child)
        elif path.exists():
            yield path

    return sorted({str(path) for root in roots for path in around(root.resolve())})


def prepare() -> None:
    """Do once, in the forkserver, what each child would otherwise do for itself."""
    if unsupported_reason() is None:
        seccomp.program(platform.machine(), guard_truncation=landlock_version() < max(_RIGHTS))


def confine(scratch: str, readable: Iterable[str], version: int) -> None:
    """Use this version of Landlock. It cannot be undone. The process must have only one thread."""
    handled = _RIGHTS[min(version, max(_RIGHTS))]
    _call("prctl", _SET_NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    ruleset = _call("syscall", _CREATE_RULESET, struct.pack("Q", handled), 8, 0)
    rules = dict.fromkeys([*readable, "/proc/self"], _READ_FILE | _READ_DIR)
    rules[os.devnull] = _READ_FILE | _WRITE_FILE | _TRUNCATE
    rules[scratch] = ~_MAKE_DEVICE
    for path, rights in rules.items():
        descriptor = os.open(path, os.O_PATH)
        allowed = handled & (rights if os.path.isdir(descriptor) else rights & ~_READ_DIR)
        _call("syscall", _ADD_RULE, ruleset, 1, struct.pack("=Qi", allowed, descriptor), 0)
        os.close(descriptor)
    _call("syscall", _RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
    _drop_capabilities()
    die_with_parent()
    code = seccomp.program(platform.machine(), guard_truncation=not handled & _TRUNCATE)
    program = ctypes.create_string_buffer(code)
    _call("prctl", _SET_SECCOMP, 2, struct.pack("HP", len(code) // 8, ctypes.addressof(program)))


def _drop_capabilities() -> None:
    """Root could otherwise raise its own limits.

    It keeps the right to read whatever Landlock allows, because the scratch folder, or Python
    itself, may lie inside another user's folder.
    """
    header, held = struct.pack("Ii", _CAPABILITY_FORMAT, 0), ctypes.create_string_buffer(24)
    _call("capget", header, ctypes.addressof(held))
    kept = struct.unpack_from("I", held)[0] & _READ_ANY_USERS_FILES
    _call("capset", header, struct.pack("6I", kept, kept, 0, 0, 0, 0))


def die_with_parent() -> None:
    _call("prctl", _SET_DEATH_SIGNAL, 9, 0, 0, 0)
