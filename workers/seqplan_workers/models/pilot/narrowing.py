"""What a larger pilot would do for the forecast's range."""

from math import sqrt

_PRIOR_SAMPLES = 15  # what is known of other cohorts is worth a pilot of this size


def range_ratio(samples: float, enlarged: float) -> float:
    """Return the expected width of the range from `enlarged` samples, over that from `samples`."""
    return sqrt((_PRIOR_SAMPLES + samples) / (_PRIOR_SAMPLES + enlarged))
