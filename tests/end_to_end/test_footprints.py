"""The short form of `benchmarks.memory`."""

import sys

import pytest

from support.footprints import MOST_EXCESS, Scales, case


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells a process's peak")
def test_many_svms_take_no_more_memory_than_was_estimated(start_server, tmp_path):
    svms = [{"name": "svm", "cost": cost / 100} for cost in range(1, 13)]
    spec = case("negative-binomial", 2000, 20, metrics=["error"], classifier=svms)
    weighed = Scales(start_server(), tmp_path).weigh(spec | {"keep_counts": 0})
    assert 0.6 < weighed["memory ratio"] <= MOST_EXCESS
    assert weighed["disk ratio"] <= 1
