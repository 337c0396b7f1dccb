"""Confining the current process on Linux: Landlock for files, seccomp for everything else.

Landlock alone leaves file modes and times open, and on older kernels also UDP, Unix sockets and
signals. A seccomp filter closes these, and forbids new processes, so none can be left behind.
"""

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

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_WRITE_FILE, _READ_FILE, _READ_DIR, _TRUNCATE = 1 << 1, 1 << 2, 1 << 3, 1 << 14
_MAKE_DEVICE = 1 << 6 | 1 << 11
#: Version 3, of Linux 6.2, is the first that can stop a file from being truncated.
_LANDLOCK_VERSION = 3
_ALL_RIGHTS = (1 << 15) - 1
_SET_DEATH_SIGNAL, _SET_SECCOMP, _SET_NO_NEW_PRIVILEGES = 1, 22, 38
_CLONE_THREAD = 0x10000

_SYSTEM_PATHS = """
    /lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /usr/share/fonts /usr/share/zoneinfo
    /etc/ld.so.cache /etc/localtime /dev/urandom /proc/cpuinfo /proc/meminfo /proc/stat
    /sys/devices/system/cpu /sys/fs/cgroup
"""

#: The audit code of each architecture, and its column in the tables below.
_MACHINES = {"x86_64": (0xC000003E, 0), "aarch64": (0xC00000B7, 1)}
_CAPSET, _CLONE = (126, 91), (56, 220)
_REFUSED = {
    "socket": (41, 198),
    "connect": (42, 203),
    "fork": (57, None),
    "vfork": (58, None),
    "execve": (59, 221),
    "execveat": (322, 281),
    "ptrace": (101, 117),
    "prctl": (157, 167),
    "unshare": (272, 97),
    "tkill": (200, 130),
    "pidfd_open": (434, 434),
    "pidfd_send_signal": (424, 424),
    "setpriority": (141, 140),
    "ioprio_set": (251, 30),
    "sched_setparam": (142, 118),
    "sched_setscheduler": (144, 119),
    "sched_setattr": (314, 274),
    "io_uring_setup": (425, 425),
    "memfd_create": (319, 279),
    "inotify_add_watch": (254, 27),
    "shmget": (29, 194),
    "shmat": (30, 196),
    "shmctl": (31, 195),
    "semget": (64, 190),
    "semctl": (66, 191),
    "msgget": (68, 186),
    "msgctl": (71, 187),
    "mq_open": (240, 180),
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
}
#: These report success and do nothing, so that `shutil.copy` still works in the scratch folder.
_IGNORED = {
    "chmod": (90, None),
    "fchmod": (91, 52),
    "fchmodat": (268, 53),
    "chown": (92, None),
    "fchown": (93, 55),
    "lchown": (94, None),
    "fchownat": (260, 54),
    "utime": (132, None),
    "utimes": (235, None),
    "futimesat": (261, None),
    "utimensat": (280, 88),
    "setxattr": (188, 5),
    "lsetxattr": (189, 6),
    "fsetxattr": (190, 7),
    "removexattr": (197, 14),
    "lremovexattr": (198, 15),
    "fremovexattr": (199, 16),
}
#: Allowed only if the first argument is this process, or one of the values given.
_ONLY_ON_ITSELF = {
    "kill": ((62, 129), ()),
    "tgkill": ((234, 131), ()),
    "rt_sigqueueinfo": ((129, 138), ()),
    "rt_tgsigqueueinfo": ((297, 240), ()),
    "prlimit64": ((302, 261), (0,)),
    "sched_setaffinity": ((203, 122), (0,)),
}
#: clone3, whose flags a filter cannot see, and every call from fchmodat2 on are "not implemented".
_CLONE3, _FIRST_UNKNOWN = 435, 452


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def _call(function: str, *arguments: int | bytes | None) -> int:
    values = [ctypes.c_long(a) if isinstance(a, int) else a for a in arguments]
    result = getattr(_libc(), function)(*values)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def unsupported_reason() -> str | None:
    """Why code cannot be confined on this computer, if it cannot."""
    if sys.platform != "linux":
        return "confinement needs Linux"
    if platform.machine() not in _MACHINES or sys.maxsize < 2**32:
        return "confinement needs a 64-bit x86 or Arm processor"
    try:
        version = _call("syscall", _CREATE_RULESET, None, 0, 1)
    except OSError:
        version = 0
    if version < _LANDLOCK_VERSION:
        return "confinement needs Landlock, as in Linux 6.2 or later"
    return None


def readable_paths(private: Iterable[Path]) -> list[str]:
    """Python, its packages and the system's libraries, less any private folder inside them."""
    roots = [Path(path) for path in _SYSTEM_PATHS.split()]
    roots += [Path(prefix, "lib") for prefix in (sys.prefix, sys.base_prefix)]
    roots += [Path(path) for path in sys.path if path.endswith(("site-packages", "dist-packages"))]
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


def confine(scratch: str, readable: Iterable[str]) -> None:
    """There is no way back. The process must have only one thread."""
    architecture, column = _MACHINES[platform.machine()]
    _call("prctl", _SET_NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    ruleset = _call("syscall", _CREATE_RULESET, struct.pack("Q", _ALL_RIGHTS), 8, 0)
    rules = dict.fromkeys([*readable, "/proc/self"], _READ_FILE | _READ_DIR)
    rules[os.devnull] = _READ_FILE | _WRITE_FILE | _TRUNCATE
    rules[scratch] = _ALL_RIGHTS & ~_MAKE_DEVICE
    for path, rights in rules.items():
        descriptor = os.open(path, os.O_PATH)
        allowed = rights if os.path.isdir(descriptor) else rights & ~_READ_DIR
        _call("syscall", _ADD_RULE, ruleset, 1, struct.pack("=Qi", allowed, descriptor), 0)
        os.close(descriptor)
    _call("syscall", _RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
    # Root gives up its capabilities, with which it could otherwise raise its own limits.
    _call("syscall", _CAPSET[column], struct.pack("Ii", 0x20080522, 0), bytes(24))
    die_with_parent()
    code = _filter(architecture, column)
    program = ctypes.create_string_buffer(code)
    _call("prctl", _SET_SECCOMP, 2, struct.pack("HP", len(code) // 8, ctypes.addressof(program)))


def die_with_parent() -> None:
    _call("prctl", _SET_DEATH_SIGNAL, 9, 0, 0, 0)


def _filter(architecture: int, column: int) -> bytes:
    """A classic BPF program. A jump gives how many steps to skip if true and if false."""
    load, equal, at_least, has_bits, answer = 0x20, 0x15, 0x35, 0x45, 0x06
    number, machine, first, second = 0, 4, 16, 24
    allow = (answer, 0, 0, 0x7FFF0000)

    def fail(code: int) -> tuple[int, int, int, int]:
        return answer, 0, 0, 0x50000 | code

    refuse = fail(errno.EPERM)
    steps = [(load, 0, 0, machine), (equal, 1, 0, architecture), refuse, (load, 0, 0, number)]

    def on(call: int | None, *body: tuple[int, int, int, int]) -> None:
        if call is not None:
            steps.extend([(equal, 0, len(body), call), *body])

    steps += [(at_least, 0, 1, _FIRST_UNKNOWN), fail(errno.ENOSYS)]
    on(_CLONE3, fail(errno.ENOSYS))
    on(_CLONE[column], (load, 0, 0, first), (has_bits, 0, 1, _CLONE_THREAD), allow, refuse)
    for numbers in _REFUSED.values():
        on(numbers[column], refuse)
    for numbers in _IGNORED.values():
        on(numbers[column], fail(0))
    for numbers, others in _ONLY_ON_ITSELF.values():
        tests = [s for pid in (os.getpid(), *others) for s in ((equal, 0, 1, pid), allow)]
        on(numbers[column], (load, 0, 0, first), *tests, refuse)
    # F_SETOWN and its kin, through fcntl or ioctl, would have the kernel signal another process.
    for calls, commands in (((72, 25), (8, 15)), ((16, 29), (0x8901, 0x8902))):
        tests = [s for command in commands for s in ((equal, 0, 1, command), refuse)]
        on(calls[column], (load, 0, 0, second), *tests, allow)
    return b"".join(struct.pack("HBBI", *step) for step in [*steps, allow])
