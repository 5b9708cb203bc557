"""Evaluations of real samples under labels that mean nothing, and what they then claim."""

from typing import NamedTuple

import numpy as np

from seqplan_service.findings.reading import findings_of
from seqplan_service.tables.differences import difference_table
from seqplan_workers.dataset import Dataset
from support.held import computed
from support.truths import as_dataset

DESIGNS = ("single samples", "donors of one class", "donors of two classes")


class Claims(NamedTuple):
    signal: bool  # p ≤ 0.05
    differences: float  # the share of the intervals that exclude zero
    lead: bool
    headline: float
    uncorrected: float
    covers: bool  # the headline's interval holds the value of guessing


def most_expressed(counts, genes):
    return counts[:, np.sort(np.argsort(-np.median(counts, axis=0), kind="stable")[:genes])]


def arbitrary(donors, design, samples, random, classes=2) -> Dataset:
    """Draw and label some of donor × sample × gene counts. A design with donors takes two each."""
    each = 1 if design == "single samples" else 2
    drawn = donors[random.choice(len(donors), samples // each, replace=False), :each]
    if design == "donors of two classes":
        labels = random.permuted(np.arange(samples).reshape(-1, 2) % classes, axis=1).ravel()
    else:
        labels = (np.arange(len(drawn)) % classes).repeat(each)
    return as_dataset(drawn.reshape(samples, -1), labels, donor=np.arange(samples) // each)


def claims_on(dataset: Dataset, **spec) -> Claims:
    """Evaluate the whole dataset, by balanced error unless the spec says otherwise."""
    donors = dataset.facts.columns["donor"]
    data = {"model": "resample", "dataset": "d"}
    data |= {"group": "donor"} if len(set(donors)) < len(donors) else {}
    results = computed({"data": data, "metrics": "balanced_error", **spec}, {"d": dataset})
    findings = findings_of(results)
    rivals = difference_table(results).query("pipeline != best_pipeline")
    return Claims(
        findings.signal.p <= 0.05,
        ((rivals.low > 0) | (rivals.high < 0)).mean(),
        findings.lead.verdict == "clear",
        findings.headline.mean,
        findings.headline.uncorrected,
        findings.headline.low <= findings.measure.chance <= findings.headline.high,
    )
