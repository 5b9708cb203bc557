"""A model fitted in this process, with no job behind it."""

import numpy as np

from seqplan_workers.dataset import Dataset, DatasetFacts
from seqplan_workers.models.resample.model import Resample
from seqplan_workers.trained.alignment import Alignment
from seqplan_workers.trained.applying import by_weights, classified
from seqplan_workers.trained.fitting import WholeFit
from seqplan_workers.trained.model_file import ModelFile

RIDGE = {"transform": "log-cpm", "selection": "expressed", "classifier": "ridge"}


def whole_fit(counts, labels, genes, **pipeline):
    """`counts` is samples × genes, and `labels` are numbers from 0."""
    facts = DatasetFacts(
        genes=len(genes),
        samples=[f"s{row}" for row in range(len(labels))],
        labels=np.asarray(labels, dtype=int).tolist(),
        classes=tuple(f"class {label}" for label in range(int(max(labels)) + 1)),
        library_sizes=counts.sum(axis=1).tolist(),
        columns={},
    )
    return WholeFit(Dataset(facts, list(genes), counts), Resample(dataset="d"), RIDGE | pipeline, 1)


def model_of(fit):
    unknown = dict.fromkeys(["value", "low", "high", "uncorrected", "chance_p"])
    threshold = {"value": 0.5, "wanted": {}, "sensitivity": None, "specificity": None}
    return ModelFile(
        name="made up",
        classes=[f"class {label}" for label in range(len(fit.sizes))],
        training_samples=fit.sizes.tolist(),
        priors=fit.priors.tolist(),
        estimate=unknown | {"metric": "balanced_error", "best_of": 1},
        threshold=threshold if len(fit.sizes) == 2 else None,
        origin=dict.fromkeys(["job", "title", "tuned", "seqplan"], "")
        | {"pipeline": 0, "settings": {}},
        **fit.by_gene(),
    )


def applied(model, counts, genes):
    alignment = Alignment(model, list(genes))
    return classified(model, alignment, counts, by_weights(model, alignment.chosen))
