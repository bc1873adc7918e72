"""The figures in docs/similarity.md. Run `python -m similarity.measure` in tests/."""

import statistics
import time

from similarity.classes import generated_class, matches_in, pairs_in
from similarity.descent import DESCENT
from similarity.houses import HOUSES
from similarity.intervals import INTERVALS

SEEDS = range(200, 220)  # none was used in choosing the thresholds
SIZES = (500, 1000, 2000, 4000)


def listed_in(topic, seed, size=200):
    """How many planted pairs are listed, how many innocent ones, and the processor time that it took."""
    answers, planted = generated_class(topic, seed, size)
    start = time.process_time()
    listed = pairs_in(matches_in(answers, topic))
    return len(listed & planted), len(listed - planted), time.process_time() - start


if __name__ == "__main__":
    for name, topic in {"houses": HOUSES, "descent": DESCENT, "intervals": INTERVALS}.items():
        found, innocent, _ = zip(*(listed_in(topic, seed) for seed in SEEDS), strict=True)
        good = sum(copies >= 9 and others <= 2 for copies, others in zip(found, innocent, strict=True))
        print(f"{name}: {statistics.mean(found)} copies (least {min(found)}),", end=" ")
        print(f"{statistics.mean(innocent)} innocent (most {max(innocent)}), {good} of {len(SEEDS)} classes good")
    for size in SIZES:
        print("houses, {}: {} copies, {} innocent, {:.1f} s".format(size, *listed_in(HOUSES, SEEDS[0], size)))
