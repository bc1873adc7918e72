"""A seccomp filter for what Landlock leaves open: sockets, file metadata and other processes. Linux only."""

import errno
import fcntl
import os
import socket

import pyseccomp as seccomp
from pyseccomp import ERRNO, MASKED_EQ, NE, Arg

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
# Programs cope with a kernel that lacks these. From 451 on, numbers are the same on every architecture, and
# include new ways to change a file's metadata.
ABSENT = ["fallocate", "openat2", *range(451, 512)]
FILE_ATTRIBUTE_IOCTLS = [0x40086602, 0x401C5820, 0x40806685]  # set flags, set attributes, enable verity
SIGNAL_IOCTLS = [0x8901, 0x8902]  # FIOSETOWN, SIOCSPGRP
F_SETOWN_EX = 15
LOW_32_BITS = 0xFFFFFFFF
DENY = ERRNO(errno.EPERM)


def build_filter() -> seccomp.SyscallFilter:
    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    for name in REFUSED.split():
        rules.add_rule(DENY, name)
    for name in IGNORED.split():
        rules.add_rule(ERRNO(0), name)
    for call in ABSENT:
        rules.add_rule(ERRNO(errno.ENOSYS), call)
    for name in ON_ITSELF_ONLY.split():
        rules.add_rule(DENY, name, Arg(0, NE, 0))
    for request in FILE_ATTRIBUTE_IOCTLS + SIGNAL_IOCTLS:
        rules.add_rule(DENY, "ioctl", Arg(1, MASKED_EQ, LOW_32_BITS, request))
    for command in (fcntl.F_SETOWN, F_SETOWN_EX, fcntl.F_SETLEASE):
        rules.add_rule(DENY, "fcntl", Arg(1, MASKED_EQ, LOW_32_BITS, command))
    # asyncio needs a pair of stream sockets. One of a datagram pair could write to any named socket.
    for kind in (socket.SOCK_DGRAM, socket.SOCK_RAW):
        rules.add_rule(DENY, "socketpair", Arg(1, MASKED_EQ, 0xF, kind))
    rules.add_rule(DENY, "socketpair", Arg(0, NE, socket.AF_UNIX))
    # Before Linux 6.2, Landlock lets a file that is opened without write access be truncated.
    for name, flags in (("open", 1), ("openat", 2)):
        for mode in (os.O_RDONLY, os.O_ACCMODE):
            rules.add_rule(DENY, name, Arg(flags, MASKED_EQ, os.O_TRUNC | os.O_ACCMODE, os.O_TRUNC | mode))
    return rules


def forbid_signals_to_others(rules: seccomp.SyscallFilter) -> None:
    """For kernels before 6.12, where Landlock cannot keep signals inside the sandbox."""
    for name in ("kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo"):
        rules.add_rule(DENY, name, Arg(0, NE, os.getpid()))
    rules.add_rule(DENY, "pidfd_send_signal")
