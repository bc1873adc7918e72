"""Which libraries are loaded in advance for a notebook.

That follows from the notebook's own words alone, so no student's imports can change what another's code meets.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple


class Level(NamedTuple):
    """A template has the libraries of its own level and of all those before it."""

    words: tuple[str, ...]  # a notebook that holds one of these needs this level
    first_uses: str  # code that loads what a typical notebook would


LEVELS = [
    Level((), "import asyncio, csv, numpy.linalg, numpy.random, numpy.testing"),
    Level(
        ("matplotlib", "pylab", "mpl_toolkits", "networkx"),
        """
%matplotlib inline
import matplotlib.pyplot as plt
plt.plot([0, 1], "o-", label="a")
plt.legend()
plt.show()
""",
    ),
    Level(
        ("pandas",),
        """
import io, pandas
text = repr(pandas.read_csv(io.StringIO("a,b\\n1,x")).groupby("b").describe())
""",
    ),
    Level(("scipy",), "from scipy import integrate, interpolate, linalg, optimize, sparse, special, stats"),
    Level(
        ("sklearn",),
        """
from sklearn import cluster, compose, datasets, decomposition, ensemble, impute, linear_model, metrics
from sklearn import model_selection, neighbors, pipeline, preprocessing, svm, tree
import pandas
table = pandas.DataFrame({"x": [0.0, 1.0]})
columns = compose.make_column_transformer((preprocessing.StandardScaler(), ["x"]))
guess = pipeline.make_pipeline(columns, linear_model.LinearRegression()).fit(table, [0, 1]).predict(table)
""",
    ),
    Level(("statsmodels", "seaborn"), "import statsmodels.api, statsmodels.formula.api\nimport seaborn"),
]
USUAL_LEVEL = 1  # worth warming before any notebook has been read
LEVEL_OF_WORD = {word: number for number, level in enumerate(LEVELS) for word in level.words}
# On a line that imports, or in a magic such as `%matplotlib`.
MENTION = re.compile(rf"^[ \t]*(?:import |from |%)[^#\n]{{0,200}}?\b({'|'.join(LEVEL_OF_WORD)})\b", re.MULTILINE)


def level_for(code: Iterable[str]) -> int:
    return max((LEVEL_OF_WORD[word] for text in code for word in MENTION.findall(text)), default=0)
