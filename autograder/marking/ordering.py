"""Putting answers in an order in which each is like the one before it."""

from functools import lru_cache

import numpy as np

WORD = r"\w+"  # single letters count too, as in a formula


@lru_cache(maxsize=16)  # a regrade asks again and again about the same answers
def similar_together(texts: tuple[str, ...]) -> list[int]:
    """The texts' positions. The most typical comes first, and then always the nearest of those that are left."""
    from sklearn.feature_extraction.text import TfidfVectorizer  # slow to import, and a merge does not need it

    try:
        vectors = TfidfVectorizer(token_pattern=WORD, ngram_range=(1, 2), sublinear_tf=True).fit_transform(texts)
    except ValueError:  # there is not one word in them
        return list(range(len(texts)))
    by_term = vectors.T.tocsr()
    likeness = vectors @ np.asarray(vectors.mean(axis=0)).ravel()
    taken = np.zeros(len(texts), dtype=bool)
    order = []
    for _ in texts:
        nearest = int(np.where(taken, -1, likeness).argmax())
        order.append(nearest)
        taken[nearest] = True
        likeness = (vectors[nearest] @ by_term).toarray().ravel()
    return order
