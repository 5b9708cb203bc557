import io

import pandas as pd
import pytest

from support.servers import run_job, submit, wait_for
from tests.end_to_end.http.common import (
    cohort_files,
    fields_of,
    problem_of,
    resampling,
    table,
    upload,
)


def test_an_upload_is_described_listed_and_deleted(server, api):
    dataset = upload(api, label="condition", name="pilot", positive="", strand="")
    path = f"/v1/datasets/{dataset['id']}"
    assert dataset["name"] == "pilot"
    assert dataset["description"]["classes"] == {"ill": 12, "well": 12}
    assert api.get(path).json() == api.get("/v1/datasets").json()["items"][0] == dataset
    assert not list(filter(lambda p: p.is_dir(), (server.data_dir / "seqplan-scratch").iterdir()))
    assert api.delete(path).status_code == 204
    problem_of(api.get(path), 404)


def test_labels_can_be_chosen_after_the_upload(api):
    dataset = upload(api, cohort_files(classes=("a", "b", "c")))
    labels = {"label": "condition", "classes": ["a", "c"], "positive": "a"}
    response = api.post(f"/v1/datasets/{dataset['id']}/relabel", json=labels)
    assert response.status_code == 201
    assert response.json()["description"]["classes"] == {"a": 12, "c": 12}
    assert response.json()["id"] != dataset["id"]


def test_a_sheet_and_a_name_can_be_given_after_the_upload(api):
    files = cohort_files()
    path = f"/v1/datasets/{upload(api, {'counts': files['counts']})['id']}"
    name, sheet = files["sheet"]
    short = {"sheet": (name, b"".join(sheet.splitlines(keepends=True)[:-1]))}
    assert problem_of(api.post(f"{path}/sheet", files=short), 422)["errors"][0]["value"] == "s23"
    options = {"label": "condition", "ignore": "s23"}
    labelled = api.post(f"{path}/sheet", files=short, data=options).raise_for_status().json()
    assert sorted(labelled["description"]["classes"].values()) == [11, 12]
    assert fields_of(api.patch(path, json={"name": " "})) == ["name"]
    api.patch(f"/v1/datasets/{labelled['id']}", json={"name": "Liver"}).raise_for_status()
    assert api.get(path).json()["name"] == "Liver"


def test_more_than_a_thousand_files_make_one_dataset(api):
    files = [
        ("counts", (f"../s{number}.txt", f"g1\t{number + 1}\ng2\t7\n__no_feature\t3\n".encode()))
        for number in range(1100)
    ]
    description = upload(api, files)["description"]
    assert (description["genes"], description["samples"]) == (2, 1100)


@pytest.mark.parametrize(
    ("files", "options", "field"),
    [
        ({"sheet": cohort_files()["sheet"]}, {}, "counts"),
        (None, {"counts": "counts.csv"}, "counts"),
        (cohort_files(), {"lable": "condition"}, "lable"),
        (cohort_files(), {"label": ["condition", "sample"]}, "label"),
        (cohort_files(), {"strand": "sideways"}, "strand"),
        ({"counts": ("counts.csv", b"gene,a,b\ng1,1,-2\ng2,3,4\n")}, {}, "counts"),
    ],
)
def test_a_bad_upload_names_its_field(api, files, options, field):
    assert fields_of(api.post("/v1/datasets", files=files, data=options)) == [field]


@pytest.mark.parametrize("purpose", ["evaluate", "plan"])
def test_a_suggested_spec_is_valid(api, purpose):
    path = f"/v1/datasets/{upload(api, label='condition')['id']}/specs/{purpose}"
    suggested = api.get(path, params={"min_reads": "1K", "group": ""}).raise_for_status().json()
    assert api.post("/v1/specs", content=suggested["yaml"]).json()["spec"] == suggested["spec"]
    assert "group" in fields_of(api.get(path, params={"group": "donor"}))[0]
    assert "min_reads" in fields_of(api.get(path, params={"min_reads": "many"}))[0]


def test_supporting_scenarios_get_their_share_of_the_same_replicates(api):
    spec = resampling(upload(api, label="condition"), replicates=120)
    whole = spec["data"]
    spec["data"] = [whole, whole | {"samples": 12}, whole | {"labels": "shuffled"}]

    def values(job):
        rows = table(api, f"/v1/jobs/{job['id']}/replicates.csv", metric="balanced_error")
        return rows.set_index(["scenario", "pipeline", "replicate"])["value"]

    every = values(run_job(api, spec))
    job = run_job(api, spec | {"replicates": 60, "supporting_share": 0.5})
    assert job["progress"] == {"done": 60 + 50 + 50, "total": 160}
    api.post(f"/v1/jobs/{job['id']}/extend", json={"replicates": 120}).raise_for_status()
    assert wait_for(api, job["id"])["progress"] == {"done": 120 + 60 + 60, "total": 240}
    fewer = values(job)
    assert fewer.xs(0, level="pipeline").groupby("scenario").size().tolist() == [120, 60, 60]
    assert fewer.equals(every[fewer.index])
    assert api.get(f"/v1/jobs/{job['id']}/report.pdf").content.startswith(b"%PDF")


def test_a_dataset_in_use_cannot_be_deleted(api):
    dataset = upload(api, label="condition")
    job = submit(api, resampling(dataset, replicates=1_000_000))
    try:
        problem_of(api.delete(f"/v1/datasets/{dataset['id']}"), 409)
    finally:
        api.delete(f"/v1/jobs/{job['id']}")
    assert api.delete(f"/v1/datasets/{dataset['id']}").status_code == 204


def test_downloaded_counts_are_the_uploaded_ones_and_names_stay_text(api):
    files = {
        field: (name, text.replace(b"g0,", b"=1+1,").replace(b"s0,", b"@SUM(A1),"))
        for field, (name, text) in cohort_files().items()
    }
    job = run_job(api, resampling(upload(api, files, label="condition")))
    rows = table(api, f"/v1/jobs/{job['id']}/counts/0/0.csv").set_index("sample")
    sent = pd.read_csv(io.BytesIO(files["counts"][1]), index_col=0).T
    sent = sent.rename(index={"@SUM(A1)": "'@SUM(A1)"}, columns={"=1+1": "'=1+1"})
    assert set(rows["set"]) == {"training", "test"}
    pd.testing.assert_frame_equal(rows.loc[sent.index, sent.columns], sent, check_names=False)
