import json

import pytest

from seqplan_workers.errors import SpecError
from seqplan_workers.trained.model_file import ModelFile
from seqplan_workers.trained.size_limit import MAX_BYTES
from support.trained import model_of, whole_fit
from tests.workers.trained.made_up import GENES, samples


@pytest.fixture(scope="module")
def written():
    return model_of(whole_fit(*samples(12, seed=1), GENES)).written()


def test_a_file_may_be_laid_out_anew(written):
    laid_out = json.dumps(json.loads(written), indent=4, sort_keys=True).encode("utf-8-sig")
    assert ModelFile.read(laid_out).written() == written


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"version": 2}, "Upgrade seqplan"),
        ({"version": "1"}, "no version"),
        ({"format": "other"}, "not a seqplan model"),
        ({"intercepts": [0.25]}, "checksum"),
        ({"checksum": None}, "checksum"),
        ({"intercepts": [float("nan")]}, "intercepts.0: input should be a finite number"),
        ({"intercepts": None}, "weights: does not fit"),
        ({"weights": [[1.0]]}, "weights: does not fit"),
        ({"calibration": None}, "calibration: does not fit"),
        ({"classes": ["a", "a"]}, "classes: does not fit"),
        ({"classes": ["a", "b", "c"]}, "classes: does not fit"),
        ({"threshold": None}, "threshold: does not fit"),
        ({"genes": ["unknown"]}, "genes: does not fit"),
        ({"normalisation": 3}, "normalisation: input should be"),
        ({"code": "import os"}, "code: extra inputs"),
    ],
)
def test_a_changed_file_is_refused(written, change, words):
    with pytest.raises(SpecError, match=words):
        ModelFile.read(json.dumps(json.loads(written) | change).encode())


def test_other_bytes_are_refused(written):
    for data, words in [
        (written[: len(written) // 2], "cut short"),
        (b"", "not a seqplan model"),
        (b"\x80\x04pickle", "not a seqplan model"),
        (b"[" * 100_000, "not a seqplan model"),
        (b"[1]", "not a seqplan model"),
        (bytes(MAX_BYTES + 1), "the size limit is 100 MB"),
    ]:
        with pytest.raises(SpecError, match=words):
            ModelFile.read(data)
