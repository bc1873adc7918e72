"""The ordinary nbgrader assignments on which the tools are compared."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Exercise:
    signature: str
    right: str  # the expression that the function returns
    wrong: str
    conditions: tuple[str, ...]  # a point each; all but the first are hidden
    partial: bool = False  # whether each earns its point alone, or only all together
    then: str = ""  # a given cell that follows the tests

    @property
    def name(self) -> str:
        return self.signature.partition("(")[0]


@dataclass(frozen=True)
class Style:
    description: str
    setup: str
    exercises: tuple[Exercise, ...]
    every_other_adds: str = ""  # a cell that half of the students add, though the assignment does not ask for it


DATA = """import numpy as np
rng = np.random.default_rng(0)
X = np.column_stack([np.ones(2000), rng.normal(size=(2000, 7))])
y = X @ np.arange(8) + rng.normal(size=2000)
best = np.linalg.lstsq(X, y)[0]"""

PLOTTING = f"import matplotlib.pyplot as plt\n{DATA}"

# The work lies in given cells, so a wrong or blank answer does not make a submission cheap.
BOOTSTRAP = """draws = np.array([np.linalg.lstsq(X[rows], y[rows])[0] for rows in rng.integers(2000, size=(400, 2000))])
plt.hist(draws[:, 1], bins=25)
plt.xlabel("Slope")
plt.show()"""

RESIDUAL_PLOT = """plt.scatter(X @ best, y - X @ best, s=4)
plt.xlabel("Fitted value")
plt.ylabel("Residual")
plt.show()"""

DESCENT = """A, b, v = rng.normal(size=(1500, 400)), rng.normal(size=1500), np.zeros(400)
for step in range(6500):
    v -= 0.1 * A.T @ (A @ v - b) / len(b)
print(np.mean((A @ v - b) ** 2))"""

LIBRARY_FIT = """import pandas as pd
from sklearn.linear_model import LinearRegression
print(LinearRegression().fit(pd.DataFrame(X), y).coef_.round(2))"""

COLLATZ = """def steps(n):
    count = 0
    while n > 1:
        n, count = 3 * n + 1 if n % 2 else n // 2, count + 1
    return count

print(max(range(1, 50_000), key=steps))"""


def _regression(first: str, last: str) -> tuple[Exercise, ...]:
    fit = ("fit(X, y).shape == (8,)", "np.allclose(fit(X, y), best)")
    predict = ("len(predict(X, best)) == 2000", "np.allclose(predict(X, best), X @ best)")
    rmse = ("rmse(y, y) == 0", "np.isclose(rmse(y, y + 3), 3)")
    centre = ("centre(X).shape == X.shape", "np.allclose(centre(X).mean(axis=0), 0)")
    return (
        Exercise("fit(X, y)", "np.linalg.solve(X.T @ X, X.T @ y)", "X.T @ y / len(y)", fit, then=first),
        Exercise("predict(X, w)", "X @ w", "X[:, 1:] @ w[1:]", predict),
        Exercise("rmse(a, b)", "np.sqrt(np.mean((a - b) ** 2))", "np.mean((a - b) ** 2)", rmse),
        Exercise("centre(X)", "X - X.mean(axis=0)", "X - X.mean()", centre, then=last),
    )


def _drill(name: str, right: str, wrong: str, answers: dict[object, object], then: str = "") -> Exercise:
    conditions = tuple(f"{name}({given!r}) == {answer!r}" for given, answer in answers.items())
    return Exercise(f"{name}(x)", right, wrong, conditions, True, then or f"{name}({next(iter(answers))!r})")


DRILLS = (
    _drill("magnitude", "abs(x)", "x", {3: 3, -2: 2, 0: 0}),
    _drill("is_odd", "x % 2 == 1", "x == 1", {1: True, 4: False, 7: True}),
    _drill("triangle", "sum(range(x + 1))", "sum(range(x))", {0: 0, 3: 6, 10: 55}),
    _drill("digit_sum", "sum(map(int, str(x)))", "x % 9", {12: 3, 99: 18, 5: 5}),
    _drill("is_leap", "x % 4 == 0 and x % 100 > 0 or x % 400 == 0", "x % 4 == 0", {2024: True, 1900: False}),
    _drill("words", "len(x.split())", "len(x.split(' '))", {"a b": 2, "a  b": 2, "": 0}),
    _drill("backwards", "x[::-1]", "x[:0:-1]", {"ab": "ba", "abc": "cba", "z": "z"}),
    _drill("vowels", "sum(c in 'aeiou' for c in x.lower())", "sum(c in 'aeiou' for c in x)", {"tea": 2, "Ant": 1}),
    _drill("initials", "''.join(w[0] for w in x.split())", "x[0]", {"one": "o", "one two": "ot"}),
    _drill("largest", "max(x)", "x[-1]", {(1, 2): 2, (5, 1): 5, (-1, -3): -1}),
    _drill("distinct", "len(set(x))", "len(x)", {(1, 2): 2, (1, 1): 1, (): 0}),
    _drill("middle", "sorted(x)[len(x) // 2]", "x[len(x) // 2]", {(1, 2, 3): 2, (3, 1, 2): 2}),
    _drill("spread", "max(x) - min(x)", "max(x)", {(0, 4): 4, (2, 5): 3, (1,): 0}),
    _drill("commonest", "Counter(x).most_common(1)[0][0]", "x[0]", {"aab": "a", "abb": "b"}),
    _drill("root", "math.isqrt(x)", "round(x**0.5)", {9: 3, 8: 2, 17: 4}, then=COLLATZ),
)

STYLES = {
    "A": Style("numpy, two plots", PLOTTING, _regression(BOOTSTRAP, RESIDUAL_PLOT)),
    "B": Style("pure Python, many small cells, partial credit", "import math\nfrom collections import Counter", DRILLS),
    "C": Style("compute-heavy", DATA, _regression("", DESCENT)),
    "D": Style("near-trivial", "print('Ready')", DRILLS[:2]),
    "E": Style(
        "as A, and half use pandas and scikit-learn", PLOTTING, _regression(BOOTSTRAP, RESIDUAL_PLOT), LIBRARY_FIT
    ),
}
