"""The seccomp filter, which refuses what Landlock does not cover.

Landlock leaves file modes and times open, and on older kernels also truncation, UDP, Unix sockets
and signals. The filter closes these, and forbids new processes, so none can be left behind.
"""

import errno
import os
import struct
from functools import cache

#: The audit code of each architecture, and its column in the tables below.
MACHINES = {"x86_64": (0xC000003E, 0), "aarch64": (0xC00000B7, 1)}
_CLONE, _CLONE_THREAD = (56, 220), 0x10000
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
    "open_by_handle_at": (304, 265),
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
#: It could reserve any amount of disk at once. The C library then writes the blocks itself.
_FALLOCATE = (285, 47)
#: Stands for the pid, so that the forkserver can build the filter once for all its children.
_OWN_PID = 0x7EADBEEF
_TRUNCATE, _OPENAT2 = (76, 45), 437
#: `open` and `openat`, each with the index of its flags among the arguments.
_OPEN = (((2, None), 1), ((257, 56), 2))


def program(machine_name: str, *, guard_truncation: bool) -> bytes:
    """The filter for this process."""
    template = _template(machine_name, guard_truncation)
    return template.replace(struct.pack("I", _OWN_PID), struct.pack("I", os.getpid()))


@cache
def _template(machine_name: str, guard_truncation: bool) -> bytes:
    """A classic BPF program. A jump gives how many steps to skip if true and if false.

    With `guard_truncation`, a file can be truncated only by opening it for writing, which every
    version of Landlock checks.
    """
    architecture, column = MACHINES[machine_name]
    load, mask, equal, at_least, has_bits, answer = 0x20, 0x54, 0x15, 0x35, 0x45, 0x06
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
    on(_FALLOCATE[column], fail(errno.EOPNOTSUPP))
    if guard_truncation:
        on(_TRUNCATE[column], fail(errno.EACCES))
        on(_OPENAT2, fail(errno.ENOSYS))  # Its flags are in memory, where a filter cannot see them.
        for opens, index in _OPEN:
            # O_TRUNC also truncates in the two access modes that do not ask to write.
            modes = os.O_RDONLY, os.O_ACCMODE
            denied = fail(errno.EACCES)
            tests = [s for mode in modes for s in ((equal, 0, 1, os.O_TRUNC | mode), denied)]
            flags = (load, 0, 0, first + 8 * index), (mask, 0, 0, os.O_TRUNC | os.O_ACCMODE)
            on(opens[column], *flags, *tests, allow)
    for numbers in _REFUSED.values():
        on(numbers[column], refuse)
    for numbers in _IGNORED.values():
        on(numbers[column], fail(0))
    for numbers, others in _ONLY_ON_ITSELF.values():
        tests = [s for pid in (_OWN_PID, *others) for s in ((equal, 0, 1, pid), allow)]
        on(numbers[column], (load, 0, 0, first), *tests, refuse)
    # F_SETOWN and its kin, through fcntl or ioctl, would have the kernel signal another process.
    for calls, commands in (((72, 25), (8, 15)), ((16, 29), (0x8901, 0x8902))):
        tests = [s for command in commands for s in ((equal, 0, 1, command), refuse)]
        on(calls[column], (load, 0, 0, second), *tests, allow)
    return b"".join(struct.pack("HBBI", *step) for step in [*steps, allow])
