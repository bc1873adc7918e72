"""Putting answers in an order in which each is like the one before it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import count, pairwise

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]  # a row for each text; the product of two rows says how alike their texts are
Positions = NDArray[np.intp]

WORD = re.compile(r"\w+")  # single letters count too, as in a formula
COLUMNS = 2048
LARGEST_BATCH = 500  # each text is compared with all of its batch, so this keeps the cost in proportion to the class


@lru_cache(maxsize=16)  # a regrade asks again and again about the same answers
def similar_together(texts: tuple[str, ...]) -> list[int]:
    """The texts' positions. The most typical of a batch comes first, and then always the nearest that is left."""
    if not texts:
        return []
    vectors = _vectors(texts)
    batches = _batches(vectors, np.arange(len(texts)))
    return [int(batch[place]) for batch in batches for place in _chain(vectors[batch])]


def _vectors(texts: tuple[str, ...]) -> Vectors:
    """A term is a word or a pair of neighbouring words. The fewer texts have it, the more it weighs."""
    number_of: dict[object, int] = defaultdict(count().__next__)
    terms_by_text = []
    for text in texts:
        words = WORD.findall(text.casefold())
        terms = dict.fromkeys([*words, *pairwise(words)])
        terms_by_text.append(np.array([number_of[term] for term in terms], dtype=np.intp))
    holders = np.bincount(np.concatenate(terms_by_text))
    weights = 1 + np.log(len(texts) / holders)
    # There are more terms than columns, so terms share them. Random signs make their chance meetings cancel out.
    weights *= np.random.default_rng(0).choice([-1, 1], len(weights))
    vectors = np.zeros((len(texts), COLUMNS), dtype=np.float32)
    for vector, numbers in zip(vectors, terms_by_text, strict=True):
        shared = numbers[holders[numbers] > 1]
        np.add.at(vector, shared % COLUMNS, weights[shared] / np.linalg.norm(weights[numbers]))
    return vectors


def _batches(vectors: Vectors, positions: Positions) -> Iterator[Positions]:
    """Too many texts are halved, by which of two unlike texts each is nearer to."""
    if len(positions) <= LARGEST_BATCH:
        yield positions
        return
    rows = vectors[positions]
    typical = rows[np.argmax(rows @ rows.mean(axis=0))]
    unlike = rows[np.argmin(rows @ typical)]
    for half in np.array_split(positions[np.argsort(rows @ (unlike - typical), kind="stable")], 2):
        yield from _batches(vectors, half)


def _chain(vectors: Vectors) -> Iterator[int]:
    likeness = vectors @ vectors.T
    nearness = likeness.mean(axis=0)
    for _ in vectors:
        nearest = int(nearness.argmax())
        yield nearest
        likeness[:, nearest] = -np.inf  # so that it does not come again
        nearness = likeness[nearest]
