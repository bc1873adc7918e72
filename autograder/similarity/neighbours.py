"""Which answers to one question have more in common than the rest of the class can account for.

Answers to one question are alike for innocent reasons, and how alike depends on the question. So each answer is held
against its own nearest neighbours. What it shares with a *crowd* of them is an idiom. A match is a neighbour with
which it shares far more than that.

Each answer looks at a bounded number of others, so the cost grows in proportion to the class.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from .phrases import Phrase

# This many classmates who write the same thing make it an idiom. In a small class it takes fewer.
LARGEST_CROWD = 6
SMALLEST_CROWD = 2
NEIGHBOURS = 2 * LARGEST_CROWD  # how many are compared in full with each answer
MOST_LOOKUPS = 1500  # to find those, for each answer
GREATEST_LEAD = 10  # so that a few phrases prove little even where the crowd has none of them
SMALL_CLASS = 100  # with fewer answers, even an idiom may turn up only twice


@dataclass(frozen=True)
class Standard:
    """What two answers of one kind must have in common to be a match."""

    phrases: int
    share: float  # of the shorter answer's phrases
    surprise: float  # see `_surprise`
    surprise_in_small_class: float
    crowd_share: float  # how much of a small class is a crowd
    verbatim_share: float  # this much of twice as many phrases is a match, however many others have it too


# People do not write the same paragraph by chance, but they do write the same function.
STANDARDS = {
    "markdown": Standard(
        phrases=14, share=0.4, surprise=4, surprise_in_small_class=7, crowd_share=0.5, verbatim_share=0.85
    ),
    "code": Standard(
        phrases=30, share=0.5, surprise=45, surprise_in_small_class=85, crowd_share=0.06, verbatim_share=math.inf
    ),
}


class Pair(NamedTuple):
    """Two answers that match, by their places in the list."""

    share: float  # of the shorter one's phrases
    first: int
    second: int


def matching_pairs(answers: list[list[Phrase]], kind: str) -> list[Pair]:
    """Enough pairs to link all the answers that match, from the closest."""
    index = _Index(answers)
    standard = STANDARDS[kind]
    pairs, matched = set(), set()
    for version, places in enumerate(index.places):
        for other, share in index.matches_of(version, standard):
            matched |= {version, other}
            if other != version:
                pairs.add(Pair(share, *sorted([places[0], index.places[other][0]])))
    for version in matched:  # its first answer stood for the others above
        first, *twins = index.places[version]
        pairs |= {Pair(1.0, first, twin) for twin in twins}
    return sorted(pairs, key=lambda pair: (-pair.share, pair))


def _surprise(shared: int, lead: float) -> float:
    """How unlikely it is to share this many phrases, when that is `lead` times as much as the crowd does.

    It is the log of the likelihood ratio for a Poisson count, whose mean is the crowd's.
    """
    lead = min(max(lead, 1), GREATEST_LEAD)
    return shared * (math.log(lead) - 1 + 1 / lead)


class _Index:
    """The answers by their phrases. Answers that have just the same phrases are one *version*."""

    def __init__(self, answers: list[list[Phrase]]) -> None:
        numbers: dict[Phrase, int] = {}  # numbers are quicker to compare, and come out of a set in a fixed order
        places = defaultdict(list)
        uses: Counter[int] = Counter()
        for place, phrases in enumerate(answers):
            version = frozenset(numbers.setdefault(phrase, len(numbers)) for phrase in phrases)
            places[version].append(place)
            uses.update(version)
        self.size = len(answers)
        self.versions = list(places)
        self.places = list(places.values())  # of the answers, by version
        # The rarer a phrase, the more it means that two answers have it.
        self.weights = [math.log((self.size + 1) / uses[phrase]) for phrase in range(len(numbers))]
        self.holders: list[list[int]] = [[] for _ in numbers]  # the versions that have each phrase
        for number, version in enumerate(self.versions):
            for phrase in version:
                self.holders[phrase].append(number)

    def matches_of(self, version: int, standard: Standard) -> Iterator[tuple[int, float]]:
        """The versions that match this one, each with the share in common. A version can match itself."""
        phrases = self.versions[version]
        if len(phrases) < standard.phrases:
            return
        in_common = {other: phrases & self.versions[other] for other in self._neighbours(version)}
        weights = {other: sum(map(self.weights.__getitem__, shared)) for other, shared in in_common.items()}
        idiomatic = self._weight_shared_with_crowd(version, weights, standard)
        for other, shared in in_common.items():
            share = len(shared) / min(len(phrases), len(self.versions[other]))
            if len(shared) < standard.phrases or share < standard.share:
                continue
            is_verbatim = share >= standard.verbatim_share and len(shared) >= 2 * standard.phrases
            lead = weights[other] / idiomatic if idiomatic else math.inf
            if is_verbatim or _surprise(len(shared), lead) >= self._surprise_needed(standard):
                yield other, share

    def _surprise_needed(self, standard: Standard) -> float:
        """It grows with the class, as the chances of a coincidence do."""
        base = standard.surprise_in_small_class if self.size < SMALL_CLASS else standard.surprise
        return base + math.log(self.size)

    def _neighbours(self, version: int) -> set[int]:
        """The version itself, and those that have the most of its rarest phrases."""
        votes: Counter[int] = Counter()
        lookups_left = MOST_LOOKUPS
        for holders in sorted(map(self.holders.__getitem__, self.versions[version]), key=len):
            votes.update(holders[:lookups_left])
            lookups_left -= len(holders)
            if lookups_left <= 0:
                break
        return {version, *(other for other, _ in votes.most_common(NEIGHBOURS))}

    def _weight_shared_with_crowd(self, version: int, weights: dict[int, float], standard: Standard) -> float:
        """The most that a whole crowd of classmates each have in common with an answer."""
        needed = min(LARGEST_CROWD, max(SMALLEST_CROWD, math.ceil(standard.crowd_share * self.size)))
        for other in sorted(weights, key=weights.__getitem__, reverse=True):
            classmates = len(self.places[other])
            needed -= classmates - 1 if other == version else classmates
            if needed <= 0:
                return weights[other]
        return 0
