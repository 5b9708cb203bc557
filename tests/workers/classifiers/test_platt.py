import numpy as np

from seqplan_workers.classifiers.base import Training
from seqplan_workers.classifiers.svm import Svm


def test_platts_fit_never_turns_the_answers_round():
    settings = Svm(calibration="platt", gamma_rule="sigest", cost=0.25)
    labels, new_labels = np.arange(14) % 2 == 1, np.arange(200) % 2 == 1
    fallbacks = 0
    for seed in range(20):
        random = np.random.default_rng(seed)
        values, new = (
            np.asfortranarray(random.normal(size=(len(y), 500)) + 0.5 * y[:, None])
            for y in (labels, new_labels)
        )
        machine = settings.fit(Training(values, labels, False, seed, np.arange(500)))
        assert np.mean(machine.classes(new) == new_labels) >= 0.5
        fallbacks += bool(machine.fallbacks)
    assert fallbacks > 0
