"""An estimator from a package that the operator installed."""

import json
import os
import re
import subprocess
import sys

from playwright.sync_api import expect

from seqplan import Client
from seqplan_workers.engine.version import fingerprint

FILES = {
    "lab_rules.py": (
        "from sklearn.linear_model import LogisticRegression\n"
        "class LabRule(LogisticRegression): ...\n"
    ),
    "lab_rules-1.2.dist-info/METADATA": "Metadata-Version: 2.1\nName: lab-rules\nVersion: 1.2\n",
    "lab_rules-1.2.dist-info/entry_points.txt": (
        "[seqplan.estimators]\nLabRule = lab_rules:LabRule\nBroken = lab_rules:Absent\n"
    ),
}
SPEC = {
    "seed": 1,
    "replicates": 20,
    "data": {
        "model": "transcriptome",
        "genes": 200,
        "samples": [12, 24],
        "fold_change": 5,
        "marker_cpm": 500,
    },
    "analysis": {"features": 5, "classifier": {"name": "sklearn", "estimator": "LabRule"}},
    "evaluation": {"test_samples": 60},
}


def test_a_plug_in_is_in_the_schema_the_form_and_the_advice(
    start_server, visit, tmp_path, monkeypatch
):
    for name, text in FILES.items():
        (tmp_path / "site" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "site" / name).write_text(text)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep)
    server = start_server()

    with server.client() as api:
        parts = api.get("/v1/schema").json()["parts"]["classifier"]
        (fields,) = (part["fields"] for part in parts if part["name"] == "sklearn")
        assert {"LabRule", "SVC"} <= set(fields[0]["choices"])
        broken = {"classifier": {"name": "sklearn", "estimator": "Broken"}}
        refusal = api.post("/v1/jobs", json=SPEC | {"analysis": broken})
        assert refusal.status_code == 422
        assert "Broken is installed, but cannot be loaded" in refusal.text

    with Client(server.url, server.token) as client:
        job = client.submit(SPEC).wait()
        assert "LabRule" in json.dumps(job.advice(target_error=0.2)["design"])

    operator = visit(server, server.token)
    operator.go("/simulate/quickstart")
    operator.unfold("Classifiers and genes")
    operator.field("scikit-learn").check()
    operator.field("LabRule").check()
    operator.press("YAML")
    expect(operator.field("Spec")).to_have_value(re.compile("estimator: .*LabRule"))

    asking = "from seqplan_workers.engine.version import fingerprint; print(fingerprint())"
    with_it = subprocess.check_output([sys.executable, "-c", asking], text=True)
    assert "plug-in LabRule lab_rules:LabRule 1.2" in with_it
    assert "LabRule" not in fingerprint()
