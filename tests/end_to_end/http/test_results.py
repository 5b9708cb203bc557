import io
import zipfile
from contextlib import ExitStack
from urllib.parse import unquote

import anndata
import numpy as np
import pandas as pd
import pypdf
import pytest
import xarray

from seqplan_service.tables.by_name import TABLES
from support.servers import processes_of, run_job
from tests.end_to_end.http.common import changed, fields_of, problem_of, table


@pytest.mark.parametrize("name", [*TABLES, "replicates"])
def test_a_table_is_the_same_as_json_and_csv(api, tiny_job, name):
    from_csv = table(api, f"{tiny_job}/{name}.csv")
    rows = api.get(f"{tiny_job}/{name}").raise_for_status().json()
    assert list(from_csv.columns[:2]) == ["scenario", "pipeline"]
    assert len(rows) == len(from_csv)
    assert (name in [*api.get(f"{tiny_job}/tables").json()["tables"], "replicates"]) == bool(rows)
    if rows:
        from_json = pd.read_csv(io.StringIO(pd.DataFrame(rows).to_csv(index=False)))
        pd.testing.assert_frame_equal(from_json, from_csv, check_dtype=False, rtol=1e-12)


def test_the_summary_summarises_the_replicates(api, tiny_job):
    values = table(api, f"{tiny_job}/replicates.csv").groupby(["scenario", "pipeline"])["value"]
    summary = table(api, f"{tiny_job}/summary.csv").set_index(["scenario", "pipeline"]).sort_index()
    np.testing.assert_allclose(summary["mean"], values.mean())
    np.testing.assert_allclose(summary["se"], values.sem())


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("scenario=1", 2),
        ("samples=20.0&classifier=knn", 1),
        ("pipeline=0&pipeline=1&metric=error&reads=100K", 4),
        ("metric=Error&reads=1e5&classifier=k-NN", 2),
    ],
)
def test_any_column_filters_a_table(api, tiny_job, query, rows):
    assert len(api.get(f"{tiny_job}/summary?{query}").json()) == rows
    assert len(api.get(f"{tiny_job}/replicates?{query}").json()) == 4 * rows
    assert api.get(f"{tiny_job}/replicates.csv?{query}").text.count("\n") == 1 + 4 * rows


def test_unknown_names_are_refused_with_the_known_ones(api, tiny_job):
    assert fields_of(api.get(f"{tiny_job}/replicates.csv?metrc=error")) == ["metrc"]
    assert fields_of(api.get(f"{tiny_job}/replicates.csv?metric=auc")) == ["metric"]
    assert "summary" in problem_of(api.get(f"{tiny_job}/sumary.csv"), 404)["detail"]
    assert "samples" in problem_of(api.get(f"{tiny_job}/figures/nothing.png"), 404)["detail"]
    problem_of(api.get(f"{tiny_job}/advice"), 404)


def test_the_answer_comes_whole_and_in_parts(api, tiny_job):
    answer = api.get(f"{tiny_job}/answer").json()
    assert answer["complete"]
    assert answer["sentences"] == [answer["headline"], *answer["findings"], *answer["cautions"]]


def test_the_study_lists_what_varies(api, tiny_job):
    study = api.get(f"{tiny_job}/study").json()
    assert study["axes"] == {"samples": [20, 30], "classifier": ["lda", "knn"]}
    assert [scenario["training_samples"] for scenario in study["scenarios"]] == [20, 30]


@pytest.mark.parametrize(("suffix", "mark"), [("png", b"PNG"), ("svg", b"<svg"), ("pdf", b"%PDF")])
def test_a_figure_comes_in_each_format(api, tiny_job, suffix, mark):
    name = api.get(f"{tiny_job}/figures").json()["figures"][0]["name"]
    response = api.get(f"{tiny_job}/figures/{name}.{suffix}")
    assert suffix in response.headers["content-type"]
    assert mark in response.content[:400]


def test_the_report_is_drawn_once(server, api, tiny_job):
    first = api.get(f"{tiny_job}/report.pdf").raise_for_status()
    assert "tiny" in pypdf.PdfReader(io.BytesIO(first.content)).pages[0].extract_text()
    with ExitStack() as frozen:
        for helper in processes_of("helper", server.process.pid):
            helper.suspend()
            frozen.callback(helper.resume)
        assert api.get(f"{tiny_job}/report.pdf", timeout=30).content == first.content


def test_the_archive_opens_in_xarray(api, tiny_job, tmp_path):
    zipfile.ZipFile(io.BytesIO(api.get(f"{tiny_job}/results.zarr.zip").content)).extractall(
        tmp_path
    )
    errors = xarray.open_zarr(tmp_path)["value"].sel(metric="error")
    summary = table(api, f"{tiny_job}/summary.csv")
    np.testing.assert_allclose(errors.mean("replicate").values.ravel(), summary["mean"])


def test_counts_are_the_same_as_csv_and_h5ad(api, tiny_job, tmp_path):
    rows = table(api, f"{tiny_job}/counts/1/3.csv").set_index("sample")
    (tmp_path / "counts.h5ad").write_bytes(api.get(f"{tiny_job}/counts/1/3.h5ad").content)
    annotated = anndata.read_h5ad(tmp_path / "counts.h5ad")
    assert annotated.shape == (30, 300)
    assert annotated.var["marker"].sum() == 10
    np.testing.assert_array_equal(annotated.X, rows[annotated.var_names])
    np.testing.assert_array_equal(annotated.obs["label"], rows["label"])
    some = table(api, f"{tiny_job}/counts/1/3.csv", genes="2-4,299")
    np.testing.assert_array_equal(some.iloc[:, 3:], annotated.X[:, [2, 3, 4, 299]])


@pytest.mark.parametrize("genes", ["", "x", "5-2", "300", "0-999999999", "-1"])
def test_bad_genes_are_refused(api, tiny_job, genes):
    assert fields_of(api.get(f"{tiny_job}/counts/0/0.csv", params={"genes": genes})) == ["genes"]


def test_advice_is_kept_and_asking_again_changes_nothing(api):
    path = f"/v1/jobs/{run_job(api, changed(replicates=40))['id']}"
    request = {"metric": "error", "target_error": 0.45}
    advice = api.post(f"{path}/advice", json=request).raise_for_status().json()
    revision = api.get(path).json()["revision"]
    assert advice["frontier"]
    assert api.post(f"{path}/advice", json=request).json() == advice
    assert api.get(f"{path}/advice").json() == advice
    assert api.get(path).json()["revision"] == revision
    assert fields_of(api.post(f"{path}/advice", json={"budget": -1})) == ["budget"]


def test_any_job_name_makes_a_safe_file_name(api):
    job = run_job(api, changed(name='../"α 基因";\r\nSet-Cookie: <script>$(x)'))
    response = api.get(f"/v1/jobs/{job['id']}/summary.csv")
    plain, full = response.headers["content-disposition"].split("; ")[1:]
    assert plain == 'filename="Set-Cookie-script-x-summary.csv"'
    assert unquote(full) == "filename*=UTF-8''α-基因-Set-Cookie-script-x-summary.csv"
    assert "set-cookie" not in response.headers
