"""The walls of a sandbox on macOS: a Seatbelt profile. Of the rules that match an operation, the last one decides.

No path is ever part of the profile's text. Each is passed beside it as a parameter, so no character in one needs
quoting, and none can be read as a rule.
"""

import ctypes
import os
from collections.abc import Iterable
from pathlib import Path

from ..messages import HOME, WORK
from ..policy import Policy
from .libc import libc

PROFILE_IS_TEXT = 0  # other flags would make it the name of one of Apple's profiles
# Whatever is not named stays denied: the network, Unix sockets, and every service that could act for the sandbox.
GENERAL_RULES = """
(version 1)
(deny default)

; The default cannot be relied on to cover these.
(deny process-info* nvram* iokit-get-properties file-link file-clone)
; F_MAKECOMPRESSED and F_TRANSFEREXTENTS change a file that is open only for reading.
(deny system-fcntl (fcntl-command 80 110))

; Children inherit the profile. They stay in the process group, where they can be counted and killed.
(allow process-fork)
(allow syscall-unix)
(deny syscall-unix (syscall-number SYS_setsid SYS_setpgid))
(allow signal (target same-sandbox))
(allow process-info* (target self))
; The locks of multiprocessing.
(allow ipc-posix-sem)

; Facts about the machine. Allowing every sysctl would show the environment variables of other processes.
(allow sysctl-read
    (sysctl-name-prefix "hw.")
    (sysctl-name-prefix "kern.os")
    (sysctl-name-prefix "kern.sysv.")
    (sysctl-name-prefix "machdep.cpu.")
    (sysctl-name-prefix "sysctl.proc_")
    (sysctl-name "kern.argmax")
    (sysctl-name "kern.boottime")
    (sysctl-name "kern.hostname")
    (sysctl-name "kern.hv_vmm_present")
    (sysctl-name "kern.maxfilesperproc")
    (sysctl-name "kern.ngroups")
    (sysctl-name "kern.secure_kernel")
    (sysctl-name "kern.usrstack64")
    (sysctl-name "kern.version"))

; Starting a program lists the root folder. /dev/fd holds only what the process already has open.
(allow file-read* (literal "/"))
(allow file-read* file-write-data (literal "/dev/null") (subpath "/dev/fd"))
"""
READ = "allow file-read* process-exec*"
HIDE = "deny file-read* process-exec*"
OWN = "allow file-read* process-exec* file-write* file-link file-clone"
KEEP_IN_PLACE = "deny file-write-unlink"  # or the sandbox could swap its own folder for a link
# As under Landlock, code can learn that a path exists. Following a link such as /var needs that.
LAST_RULE = "(allow file-read-metadata)"


class Seatbelt:
    """Seatbelt compares paths with their links followed, so every path is resolved."""

    def __init__(self, policy: Policy, readable: Iterable[Path]) -> None:
        # `readable` goes around the secrets, but only where both are spelt in the same letter case, which macOS
        # does not ask for. So the secrets are denied too, and a deeper path overrules the folder that holds it.
        rules = [(READ, path.resolve()) for path in readable]
        rules += [(HIDE, Path(path).resolve()) for path in policy.secret]
        self.path_rules = sorted(rules, key=lambda rule: len(rule[1].parts))

    def enter(self, folder: Path) -> None:
        own = [(folder / name).resolve() for name in (WORK, HOME)]
        rules = [(rule, _extent(path), path) for rule, path in self.path_rules]
        rules += [(OWN, "subpath", path) for path in own]
        rules += [(KEEP_IN_PLACE, "literal", path) for path in own]
        lines = [GENERAL_RULES]
        parameters = {}
        for number, (rule, extent, path) in enumerate(rules):
            name = f"PATH_{number}"
            lines.append(f'({rule} ({extent} (param "{name}")))')
            parameters[name] = path
        _apply("\n".join([*lines, LAST_RULE]), parameters)


def _extent(path: Path) -> str:
    """The filter for one file, or for a folder with all in it."""
    return "literal" if path.exists() and not path.is_dir() else "subpath"


def _apply(profile: str, parameters: dict[str, Path]) -> None:
    """The parameters go in as one array of names and values in turn, which ends with a null pointer."""
    words = [os.fsencode(word) for pair in parameters.items() for word in pair]
    array = (ctypes.c_char_p * (len(words) + 1))(*words, None)
    complaint = ctypes.c_char_p()
    flags = ctypes.c_uint64(PROFILE_IS_TEXT)
    if libc.sandbox_init_with_parameters(profile.encode(), flags, array, ctypes.byref(complaint)) != 0:
        raise OSError(f"Seatbelt refused the profile ({os.fsdecode(complaint.value or b'no reason given').strip()})")
