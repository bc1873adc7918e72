"""What a worker says to have a sandbox started."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ..model.limits import Limits
from .policy import Policy


@dataclass(frozen=True)
class StartRequest:
    folder: Path
    policy: Policy
    limits: Limits
    level: int  # of libraries
    preload: tuple[str, ...]  # the modules that the handout imports

    def plain(self) -> list[object]:
        """As data that a channel, or JSON, can carry."""
        return [str(self.folder), self.policy, asdict(self.limits), self.level, self.preload]

    @classmethod
    def read(cls, plain: Any) -> "StartRequest":
        folder, (isolation, secret, readable), limits, level, preload = plain
        policy = Policy(isolation, tuple(secret), tuple(readable))
        return cls(Path(folder), policy, Limits(**limits), level, tuple(preload))
