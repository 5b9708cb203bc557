"""Numbers and names as a reader wants them."""

import math
import unicodedata
from collections.abc import Iterable

import numpy as np

from seqplan_workers.arrays import Array, Floats
from seqplan_workers.metrics import metric_of
from seqplan_workers.wording import first_few

_FIELD_TITLES = {
    "de_fraction": "DE share",
    "biological_cv": "biological CV",
    "library_cv": "library CV",
    "marker_cpm": "marker CPM",
}
MISSING = "–"


def is_share(metric: str) -> bool:
    """Whether the metric reads best as a percentage."""
    return metric_of(metric).is_share


def score(value: float | None, metric: str) -> str:
    if value is None or math.isnan(value):
        return MISSING
    return (f"{value:.1%}" if is_share(metric) else f"{value:.3f}").replace("-", "−")


def gap(value: float, metric: str) -> str:
    """A difference or a standard error, in percentage points where the metric is a share."""
    if math.isnan(value):
        return MISSING
    size, decimals = (100 * value, 1) if is_share(metric) else (value, 3)
    while decimals < (3 if is_share(metric) else 5) and 1e-9 < abs(size) < 0.95 * 10**-decimals:
        decimals += 1
    return f"{size + 0.0:.{decimals}f}".replace("-", "−")


def with_errors(means: Floats, errors: Floats, metric: str) -> Array:
    """Write "mean ± SE" for a table, all to the decimals that its usual standard error needs."""
    scale, decimals, unit = (100, 1, "%") if is_share(metric) else (1, 3, "")
    positive = errors[errors > 1e-12]
    decimals += bool(len(positive) and scale * np.median(positive) < 10**-decimals)

    def write(mean: float, se: float) -> str:
        number = f"{scale * mean:.{decimals}f}".replace("-", "−") + unit
        error = "" if math.isnan(se) else f" ± {scale * se:.{decimals}f}"
        return MISSING if math.isnan(mean) else number + error

    return np.asarray(np.frompyfunc(write, 2, 1)(means, errors))


def gap_with_unit(value: float, metric: str) -> str:
    return gap(value, metric) + (" points" if is_share(metric) else "")


def money(amount: float, currency: str | None = None) -> str:
    """To the cent, so that a sum can be checked."""
    return _in_currency(f"{amount:,.2f}".removesuffix(".00"), currency)


def price(amount: float, currency: str | None = None) -> str:
    """In full, since it will be multiplied."""
    return _in_currency(
        money(amount) if round(amount, 2) == amount else f"{amount:,.12g}", currency
    )


def _in_currency(number: str, currency: str | None) -> str:
    """A sign comes first, as in €50 or US$50, and a word last, as in 50 EUR."""
    if not currency:
        return number
    is_sign = unicodedata.category(currency[-1]) == "Sc"
    return currency + number if is_sign else f"{number}\N{NO-BREAK SPACE}{currency}"


def p_text(p_value: float) -> str:
    return "\N{NO-BREAK SPACE}".join(["p", "=", f"{p_value:.2g}"])


def share_text(share: float) -> str:
    return f"{share:.1%}" if share >= 0.001 else "under 0.1%"


def metric_title(metric: str, classes: int = 2) -> str:
    return metric_of(metric, classes).title


def field_title(name: str) -> str:
    return _FIELD_TITLES.get(name, name.replace("_", " "))


def short_number(value: float) -> str:
    """Such as 25M, 275K or 0.5, to three digits."""
    rounded = float(f"{value:.3g}")
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "K")):
        if abs(rounded) >= size:
            return f"{rounded / size:g}{suffix}"
    return f"{rounded:g}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def larger(classes: int) -> str:
    return "larger" if classes == 2 else "largest"


def listed(items: Iterable[str], most: int = 8) -> str:
    words = list(items)
    if len(words) > most:
        return first_few(words, most - 1)
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def capital(text: str) -> str:
    """Start a sentence, leaving names such as k-NN, t-test and rlog as they are."""
    first = text.split(" ")[0].rstrip(",:")
    return text[0].upper() + text[1:] if first.isalpha() and first.islower() else text


def label(text: str, most: int = 60) -> str:
    """Fit a user's text on one line, without the control characters that no font can draw."""
    drawable = (" " if unicodedata.category(c) in ("Cc", "Cs", "Cn") else c for c in text)
    line = " ".join("".join(drawable).split())
    return line if len(line) <= most else line[: most - 1] + "…"


def quoted(name: str) -> str:
    return f"“{label(name)}”"
