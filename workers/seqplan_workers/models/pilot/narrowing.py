"""What a larger pilot would do for the forecast's range."""

from math import sqrt

_ADDED_SAMPLES = 6  # fits the back-test's widths, of which the study's own luck is a part


def range_ratio(samples: float, enlarged: float) -> float:
    """Return the expected width of the range from `enlarged` samples, over that from `samples`."""
    return sqrt((_ADDED_SAMPLES + samples) / (_ADDED_SAMPLES + enlarged))
