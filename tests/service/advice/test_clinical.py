"""A sensitivity and a specificity together."""

import numpy as np
import pytest

from seqplan_service.advice.clinical import margins
from seqplan_service.render.findings import worded_findings
from seqplan_workers.classifiers.threshold import Targets
from seqplan_workers.spec.scenarios import resized
from support.held import Held, advised, computed, study_of
from support.specs import pages

TARGETS = Targets(0.9, 0.7)


@pytest.mark.parametrize("correlation", [-0.9, 0, 0.9])
def test_the_joint_chance_is_that_of_the_true_pairs_whatever_the_test_noise(correlation, any_seed):
    random = np.random.default_rng(any_seed)
    covariance = 0.025**2 * np.array([[1, correlation], [correlation, 1]])
    true = random.multivariate_normal([0.915, 0.715], covariance, 20_000).clip(0, 1)
    seen = random.binomial(100, true) / 100
    stated = np.mean(margins(seen, TARGETS, (100, 100), 0) >= 0)
    assert stated == pytest.approx(np.mean((true >= TARGETS).all(axis=1)), abs=0.03)


def test_the_design_meets_both_as_often_as_stated_with_thresholds_from_training_alone(any_seed):
    data = {"model": "transcriptome", "genes": 200, "fold_change": 1.5, "marker_correlation": 0}
    document = {
        "seed": 2 * any_seed + 1,
        "replicates": 100,
        "data": data | {"samples": [16, 32, 64, 128], "marker_cpm": 300},
        "analysis": {"selection": "expressed"},
        "advice": TARGETS._asdict(),
    }
    results = advised(computed(document), prevalence=0.2, **TARGETS._asdict())
    design = worded_findings(results).advice.design
    assert 16 < design.samples < 128

    # Other studies of that size, on so many test samples that their values are all but true.
    study = study_of(document | {"seed": 2 * any_seed + 2, "evaluation": {"test_samples": 3000}})
    scenario = resized(study, study.scenarios[0], samples=design.samples)

    def met(targets):
        values, _ = Held(study, None).simulate([scenario], 0, range(120), targets)
        pairs = values[:, 0, [study.metrics.index(name) for name in Targets._fields]]
        return np.mean((pairs >= TARGETS).all(axis=1))

    assert met(TARGETS) == pytest.approx(design.probability, abs=0.08)
    assert met(None) < design.probability - 0.2

    found, cleared = (design.paired_metrics[name] for name in Targets._fields)
    assert design.predictive_values == pytest.approx(
        {"ppv": found / (found + 4 * (1 - cleared)), "npv": cleared / (cleared + (1 - found) / 4)}
    )
    assert "both 90% sensitivity and 70% specificity with probability 80%" in pages(results)[0]
