"""What a dataset's test against chance shows."""

from seqplan_service.views import View
from seqplan_workers.models.base import Prepared
from seqplan_workers.models.chance import SIGNAL_LEVEL

_BORDERLINE_P = 0.01


class ChanceTest(View):
    """The test against chance: whether the classes differ more than shuffled labels do."""

    p: float
    least_p: float
    """That any signal could have with these samples."""
    found: bool
    is_borderline: bool
    is_too_small: bool
    """Not even a perfect separation of these samples would count as found."""


def chance_test(fit: Prepared | None) -> ChanceTest | None:
    """None until the test has run. Release 0.1.0 did not store it for every job."""
    if not fit or "signal_p" not in fit:
        return None
    p, least_p = float(fit["signal_p"]), float(fit["least_p"])
    return ChanceTest(
        p=p,
        least_p=least_p,
        found=p <= SIGNAL_LEVEL,
        is_borderline=_BORDERLINE_P < p <= SIGNAL_LEVEL,
        is_too_small=least_p > SIGNAL_LEVEL,
    )
