"""What a larger pilot would do for the forecast's range."""

from math import sqrt

_ADDED_SAMPLES = 3  # a class: fits the back-test's widths, of which the study's own luck is a part


def range_ratio(samples: float, enlarged: float, classes: int) -> float:
    """Return the expected width of the range from `enlarged` samples, over that from `samples`."""
    added = _ADDED_SAMPLES * classes
    return sqrt((added + samples) / (added + enlarged))
