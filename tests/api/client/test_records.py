import copy
import json
import pickle

import pandas as pd
import pytest

from seqplan.records import Advice, Design
from support import client_records

ANSWER = {
    "verdict": "recommended",
    "design": {"samples": 60},
    "frontier": [{"samples": 40}],
    "cases": [{"case": "weak", "design": None}],
    "from_a_later_release": {"a": 1},
}


def test_the_records_are_those_of_the_server():
    written = client_records.FILE.read_text(encoding="utf-8")
    assert written == client_records.source(), "run python -m support.client_records"


def test_fields_are_typed_attributes_at_every_depth():
    advice = Advice(ANSWER)
    assert [type(advice.design), type(advice["frontier"][0])] == [Design, Design]
    assert (advice.design.samples, advice.cases[0].design) == (60, None)
    assert advice.from_a_later_release == {"a": 1}
    assert "verdict" in dir(advice)
    with pytest.raises(AttributeError, match="verdict, design"):
        _ = advice.desing


def test_a_record_is_still_the_documented_dict():
    advice = Advice(ANSWER)
    copies = [dict(advice), copy.deepcopy(advice), pickle.loads(pickle.dumps(advice)), advice | {}]
    assert [advice, *copies] == [ANSWER] * 5
    assert json.dumps(advice) == json.dumps(ANSWER)
    assert advice.get("reason") is None
    assert pd.DataFrame(advice.frontier)["samples"].tolist() == [40]
    advice.verdict = "mine"
    assert advice["verdict"] == "mine"
