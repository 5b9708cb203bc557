"""The data models. A new one is a file and a line in `MODELS`."""

from collections.abc import Mapping
from typing import Any

from seqplan_workers.models.base import DataModel
from seqplan_workers.models.gaussian_poisson.model import GaussianPoisson
from seqplan_workers.models.negative_binomial.model import NegativeBinomial
from seqplan_workers.models.pilot.model import Pilot
from seqplan_workers.models.resample.model import Resample
from seqplan_workers.models.transcriptome.model import Transcriptome

_REGISTERED: list[type[DataModel]] = [
    # one line for each model
    GaussianPoisson,
    NegativeBinomial,
    Transcriptome,
    Resample,
    Pilot,
]
MODELS = {model.name: model for model in _REGISTERED}


def build_model(settings: Mapping[str, Any]) -> DataModel:
    """Rebuild a scenario's model from its stored settings."""
    fields = dict(settings)
    return MODELS[fields.pop("model")].model_validate(fields)
