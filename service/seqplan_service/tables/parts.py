"""Today's models and metrics, as far as they still fit a stored study.

Results outlive releases. Where a model has since changed, only what needs that model is left out.
"""

import math

from pydantic import ValidationError

from seqplan_workers.errors import SpecError
from seqplan_workers.metrics import METRICS
from seqplan_workers.metrics.base import Metric
from seqplan_workers.models import build_model
from seqplan_workers.models.base import DataModel
from seqplan_workers.spec.study import Scenario


def model_of(scenario: Scenario) -> DataModel | None:
    try:
        return build_model(scenario.settings)
    except (KeyError, ValidationError, SpecError):
        return None


def metric_of(name: str) -> Metric:
    return METRICS.get(name) or Metric(
        name, name, "", lambda _: math.nan, bounds=(-math.inf, math.inf)
    )
