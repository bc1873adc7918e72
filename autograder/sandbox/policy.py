"""What student code may read, and how strictly that has to be enforced."""

import site
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

LINUX_PATHS = """
    /bin /lib /lib64 /usr/bin /usr/lib /usr/lib64 /usr/libexec /usr/share /usr/local/bin /usr/local/lib
    /etc/ld.so.cache /etc/localtime /etc/mime.types /etc/os-release /etc/fonts /etc/ssl/openssl.cnf
    /dev/zero /dev/random /dev/urandom /proc/cpuinfo /proc/meminfo /proc/stat /sys/devices/system/cpu
    /sys/fs/cgroup/cpu.max /sys/fs/cgroup/cpu/cpu.cfs_quota_us /sys/fs/cgroup/cpu/cpu.cfs_period_us
"""
# Not all of /System, as /System/Volumes/Data leads to everyone's files. Homebrew's Python uses Homebrew's libraries.
MACOS_PATHS = """
    /bin /usr/bin /usr/lib /usr/libexec /usr/share /Library/Apple /Library/Fonts
    /System/Library /System/Cryptexes /System/Volumes/Preboot/Cryptexes
    /var/db/dyld /var/db/timezone /var/select /etc/localtime /etc/apache2/mime.types /etc/ssl/openssl.cnf
    /dev/zero /dev/random /dev/urandom
    /opt/homebrew/bin /opt/homebrew/lib /opt/homebrew/opt /opt/homebrew/Cellar
    /usr/local/bin /usr/local/lib /usr/local/opt /usr/local/Cellar
"""
SYSTEM_PATHS = MACOS_PATHS if sys.platform == "darwin" else LINUX_PATHS


class Policy(NamedTuple):
    """`isolation` is one of:

    - "required": Landlock and seccomp, or Seatbelt on macOS, or else refuse;
    - "trusted": use them where they exist;
    - "other user": as root in a container, become an unprivileged user, and add them where they exist.
    """

    isolation: Literal["required", "trusted", "other user"] = "required"
    secret: tuple[str, ...] = ()
    readable: tuple[str, ...] = ()

    def readable_paths(self) -> Iterator[Path]:
        """The system's and Python's own files, less the secrets among them. A .venv inside the course stays."""
        secrets = [Path(path).resolve() for path in self.secret]
        wanted = [*SYSTEM_PATHS.split(), *_python_paths(), *self.readable]
        for path in {Path(path).resolve() for path in wanted}:
            yield from _around(path, secrets)


def _python_paths() -> list[str]:
    return [
        *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "scripts")),
        *site.getsitepackages(),
        site.getusersitepackages(),
        f"{sys.prefix}/pyvenv.cfg",
        f"{sys.base_prefix}/lib",
        f"{sys.base_prefix}/bin",
        f"{sys.base_prefix}/Python",  # this and the next are the interpreter, where it is a macOS framework
        f"{sys.base_prefix}/Resources",
    ]


def _around(path: Path, secrets: list[Path]) -> Iterator[Path]:
    """Landlock can only allow, so a folder that holds a secret is allowed entry by entry."""
    if path in secrets or path.is_symlink() or not path.exists():
        return
    if any(secret.is_relative_to(path) for secret in secrets):
        for entry in path.iterdir():
            yield from _around(entry, secrets)
    else:
        yield path
