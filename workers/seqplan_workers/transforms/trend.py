"""The trend of dispersion against mean count, as DESeq2 fits it."""

from typing import Literal, NamedTuple

import numpy as np

from seqplan_workers.arrays import Floats
from seqplan_workers.transforms.dispersion import LEAST_DISPERSION

TrendType = Literal["parametric", "mean"]

TREND_DID_NOT_FIT = "the dispersion trend did not fit, so the mean dispersion was used"
NO_OVERDISPERSION = "no gene varied more than Poisson counts, so the least dispersion was used"


class Trend(NamedTuple):
    """α(mean) = a0 + a1 / mean. The mean fit has a1 = 0."""

    a0: float
    a1: float = 0.0

    def at(self, means: Floats) -> Floats:
        return self.a0 + self.a1 / means


def fit_trend(means: Floats, dispersions: Floats, kind: TrendType) -> tuple[Trend, tuple[str, ...]]:
    """Return the trend, and the fallback that it needed, if any."""
    if kind == "parametric":
        used = dispersions > 100 * LEAST_DISPERSION
        if trend := _parametric(means[used], dispersions[used]):
            return trend, ()
    estimates = np.sort(dispersions[dispersions > 10 * LEAST_DISPERSION])
    if len(estimates) == 0:
        return Trend(LEAST_DISPERSION), (NO_OVERDISPERSION,)
    trimmed = len(estimates) // 1000
    trend = Trend(float(estimates[trimmed : len(estimates) - trimmed].mean()))
    return trend, () if kind == "mean" else (TREND_DID_NOT_FIT,)


def _parametric(means: Floats, dispersions: Floats) -> Trend | None:
    """Refit without the outliers until the coefficients settle; None if they do not."""
    trend = Trend(0.1, 1.0)
    for _ in range(11):
        residuals = dispersions / trend.at(means)
        kept = (residuals > 1e-4) & (residuals < 15)
        refitted, converged = _gamma_regression(means[kept], dispersions[kept], trend)
        if not (refitted.a0 > 0 and refitted.a1 > 0):
            return None
        if converged and np.square(np.log(np.divide(refitted, trend))).sum() < 1e-6:
            return refitted
        trend = refitted
    return None


def _gamma_regression(means: Floats, dispersions: Floats, trend: Trend) -> tuple[Trend, bool]:
    """A Gamma GLM with identity link, by reweighted least squares with the rules of R's `glm`."""
    if len(means) < 2 or means.min() == means.max():
        return Trend(np.nan), False
    inverse, extremes = 1 / means, np.array([means.min(), means.max()])
    fitted = trend.at(means)
    deviance = _gamma_deviance(dispersions / fitted)
    for _ in range(25):
        last, trend = trend, _weighted_line(inverse, dispersions, 1 / (fitted * fitted))
        for _ in range(25):
            if trend.at(extremes).min() > 0:
                break
            trend = Trend((trend.a0 + last.a0) / 2, (trend.a1 + last.a1) / 2)
        else:
            return Trend(np.nan), False
        fitted = trend.at(means)
        last_deviance, deviance = deviance, _gamma_deviance(dispersions / fitted)
        if abs(deviance - last_deviance) < 1e-8 * (abs(deviance) + 0.1):
            return trend, True
    return trend, False


def _gamma_deviance(ratios: Floats) -> float:
    return float(2 * (ratios - 1 - np.log(ratios)).sum())


def _weighted_line(x: Floats, y: Floats, weights: Floats) -> Trend:
    total = weights.sum()
    centre = (weights * x).sum() / total
    centred = x - centre
    leverage = weights * centred
    slope = (leverage * y).sum() / (leverage * centred).sum()
    return Trend(float((weights * y).sum() / total - slope * centre), float(slope))
