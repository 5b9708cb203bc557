import numpy as np

from seqplan_workers.classifiers.base import Training
from seqplan_workers.classifiers.svm import Svm


def test_only_platts_fit_can_run_backwards_and_it_says_when_it_does(any_seeds):
    labels, new_labels = np.arange(14, dtype=np.int8) % 2, np.arange(200) % 2 == 1
    backwards = {"margin": 0, "platt": 0}
    for seed in any_seeds(20):
        random = np.random.default_rng(seed)
        values, new = (
            np.asfortranarray(random.normal(size=(len(y), 500)) + 0.5 * y[:, None])
            for y in (labels, new_labels)
        )
        for calibration in backwards:
            settings = Svm(calibration=calibration, gamma_rule="sigest", cost=0.25)
            machine = settings.fit(Training(values, labels, False, seed, np.arange(500)))
            scores = machine.probabilities(new)[:, 1]
            is_backwards = scores[new_labels].mean() < scores[~new_labels].mean()
            assert is_backwards == bool(machine.fallbacks)
            backwards[calibration] += is_backwards
    assert backwards["margin"] == 0 < backwards["platt"]
