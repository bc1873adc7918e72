"""Numbers in and out: the data sets, small tables, and powers of ten for the prose."""

from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from IPython.display import display_html
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd

DATA = Path(__file__).parent.parent / "data"


def load(name: str) -> dict[str, NDArray[Any]]:
    """The columns of a data set by name: floats, or strings where a column holds text."""
    rows = np.genfromtxt(DATA / f"{name}.csv", delimiter=",", names=True, dtype=None, encoding="utf-8")
    return {key: rows[key].astype(str if rows[key].dtype.kind == "U" else float) for key in rows.dtype.names or ()}


def frame(name: str) -> "pd.DataFrame":
    """A data set as a pandas data frame."""
    import pandas as pd  # Importing it takes half a second, which most chapters need not pay.

    return pd.read_csv(DATA / f"{name}.csv")


def table(header: Sequence[str], rows: Iterable[Sequence[Any]], formats: Sequence[str]) -> None:
    """Display rows under a header, with one format specification per column ("" for text)."""

    def line(tag: str, texts: Iterable[str]) -> str:
        cells = (
            f'<{tag} style="text-align:{"right" if spec else "left"}">{escape(text)}</{tag}>'
            for text, spec in zip(texts, formats, strict=True)
        )
        return f"<tr>{''.join(cells)}</tr>"

    def written(value: Any, spec: str) -> str:
        return value if isinstance(value, str) else format(value, spec).replace("-", "−")

    body = "".join(line("td", (written(*cell) for cell in zip(row, formats, strict=True))) for row in rows)
    display_html(f'<table class="table"><thead>{line("th", header)}</thead><tbody>{body}</tbody></table>', raw=True)


def sci(value: float, decimals: int = 1) -> str:
    """TeX for a number in scientific notation, to go between dollar signs."""
    mantissa, exponent = f"{value:.{decimals}e}".split("e")
    return rf"{mantissa} \times 10^{{{int(exponent)}}}"
