"""A seccomp filter for what Landlock leaves open: sockets, file metadata and other processes. Linux only."""

import ctypes
import errno
import fcntl
import os
import socket
import struct
import tempfile

from pyseccomp import ALLOW, ERRNO, MASKED_EQ, NE, Arg, SyscallFilter

from .libc import SET_SECCOMP, checked, prctl

REFUSED = """
    socket io_uring_setup truncate ptrace process_vm_readv process_vm_writev pidfd_getfd process_madvise
    unshare setns mount bpf perf_event_open userfaultfd keyctl add_key request_key inotify_add_watch fanotify_init
    shmget shmat shmctl msgget msgsnd msgrcv msgctl semget semop semtimedop semctl mq_open mq_unlink memfd_create
    setpriority ioprio_set migrate_pages move_pages syslog
"""
# These report success and do nothing, so that `shutil.copy` and `subprocess` work. With no way to leave its process
# group, everything that a submission starts can be counted and killed.
IGNORED = """
    chmod fchmod fchmodat chown fchown lchown fchownat utime utimes utimensat futimesat
    setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr setsid setpgid
"""
ON_ITSELF_ONLY = "prlimit64 sched_setaffinity sched_setscheduler sched_setparam sched_setattr"
# Programs cope with a kernel that lacks these. A filter cannot read the flags of clone3 or openat2. From 451 on,
# numbers are the same on every architecture, and include new ways to change a file's metadata.
ABSENT = ["clone3", "fallocate", "openat2", *range(451, 512)]
# Mount, cgroup, host name, IPC, user, process and network.
NEW_NAMESPACES = [0x20000, 0x2000000, 0x4000000, 0x8000000, 0x10000000, 0x20000000, 0x40000000]
FILE_ATTRIBUTE_IOCTLS = [0x40086602, 0x401C5820, 0x40806685]  # set flags, set attributes, enable verity
SIGNAL_IOCTLS = [0x8901, 0x8902]  # FIOSETOWN, SIOCSPGRP
F_SETOWN_EX = 15
LOW_32_BITS, SOCKET_TYPE_BITS = 0xFFFFFFFF, 0xF
FILTER_MODE, INSTRUCTION_BYTES = 2, 8
DENY = ERRNO(errno.EPERM)


def main_filter() -> bytes:
    """The filter, compiled. That takes longer than many notebooks do, so the template does it once."""
    rules = SyscallFilter(ALLOW)
    for name in REFUSED.split():
        rules.add_rule(DENY, name)
    for name in IGNORED.split():
        rules.add_rule(ERRNO(0), name)
    for call in ABSENT:
        rules.add_rule(ERRNO(errno.ENOSYS), call)
    for name in ON_ITSELF_ONLY.split():
        rules.add_rule(DENY, name, Arg(0, NE, 0))
    for flag in NEW_NAMESPACES:
        rules.add_rule(DENY, "clone", Arg(0, MASKED_EQ, flag, flag))
    for request in FILE_ATTRIBUTE_IOCTLS + SIGNAL_IOCTLS:
        rules.add_rule(DENY, "ioctl", Arg(1, MASKED_EQ, LOW_32_BITS, request))
    for command in (fcntl.F_SETOWN, F_SETOWN_EX, fcntl.F_SETLEASE):
        rules.add_rule(DENY, "fcntl", Arg(1, MASKED_EQ, LOW_32_BITS, command))
    # asyncio needs a pair of stream sockets. One of a datagram pair could write to any named socket.
    for kind in (socket.SOCK_DGRAM, socket.SOCK_RAW):
        rules.add_rule(DENY, "socketpair", Arg(1, MASKED_EQ, SOCKET_TYPE_BITS, kind))
    rules.add_rule(DENY, "socketpair", Arg(0, NE, socket.AF_UNIX))
    # Before Linux 6.2, Landlock lets a file that is opened without write access be truncated.
    for name, flags_argument in (("open", 1), ("openat", 2)):
        for mode in (os.O_RDONLY, os.O_ACCMODE):
            rules.add_rule(DENY, name, Arg(flags_argument, MASKED_EQ, os.O_TRUNC | os.O_ACCMODE, os.O_TRUNC | mode))
    with tempfile.TemporaryFile() as compiled:
        rules.export_bpf(compiled)
        compiled.seek(0)
        return compiled.read()


def load(compiled: bytes) -> None:
    instructions = ctypes.create_string_buffer(compiled)
    header = struct.pack("HP", len(compiled) // INSTRUCTION_BYTES, ctypes.addressof(instructions))
    program = ctypes.create_string_buffer(header)
    checked(prctl(SET_SECCOMP, FILTER_MODE, ctypes.addressof(program)))


def forbid_signals_to_others() -> None:
    """For kernels before 6.12, where Landlock cannot keep signals inside the sandbox."""
    rules = SyscallFilter(ALLOW)
    for name in ("kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo"):
        rules.add_rule(DENY, name, Arg(0, NE, os.getpid()))
    rules.add_rule(DENY, "pidfd_send_signal")
    rules.load()
