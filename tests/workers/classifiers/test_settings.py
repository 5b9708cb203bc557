"""Settings that contradict each other are refused, never ignored."""

import pytest

from seqplan_workers.errors import SpecError
from seqplan_workers.spec.expand import expand


@pytest.mark.parametrize(
    ("classifier", "words"),
    [
        ({"name": "svm", "kernel": "linear", "gamma": 0.1}, "linear kernel has no gamma"),
        ({"name": "svm", "gamma": 0.1, "gamma_rule": "sigest"}, "not both"),
        ({"name": "nblda", "dispersion": 0.1, "delta": 0.5}, "not shrunk"),
        ({"name": "plda", "power": 0}, "power"),
        ({"name": "lda", "shrinkage": 2}, "shrinkage"),
        ({"name": "knn", "k": 0}, r"classifier\.k"),
    ],
)
def test_a_bad_setting_is_named(classifier, words):
    with pytest.raises(SpecError, match=words):
        expand({"data": {"model": "negative-binomial"}, "analysis": {"classifier": classifier}})
