import json
from dataclasses import replace

import numpy as np
import pytest

from seqplan_service.render import report
from seqplan_service.render.answer import sentences_of
from seqplan_service.tables.by_name import TABLES
from seqplan_workers.outcomes import Status
from seqplan_workers.spec.text import read_spec
from seqplan_workers.study import Study
from support.held import answer_of, study_of
from support.specs import pages, preset, ragged, simulated


def answer(results):
    return sentences_of(answer_of(results))


def blocks(results, kind):
    return [block for block in report.content(results)["body"] if block["kind"] == kind]


def test_page_one_has_the_answer_and_one_figure_and_the_rest_follows():
    results = simulated(30, {"samples": [20, 40]})
    first, *rest = pages(results)
    best = TABLES["summary"](results).query("samples == 40").sort_values("mean").iloc[0]
    assert f"has a mean error of {best['mean']:.1%}" in first
    assert f"between {best['q05']:.1%} and {best['q95']:.1%}" in first
    assert "Figure 1" in first
    assert "Figure 2" not in first
    assert "partial" not in first
    assert rest[-1].endswith(f"{len(rest) + 1} of {len(rest) + 1}")
    for words in ("Evidence", "Assumptions and limits", "Methods", "BMC Bioinformatics", "seed: 1"):
        assert words in " ".join(rest)


def test_the_printed_spec_gives_the_same_study():
    results = simulated(2, {"reads": ["latent", "1M"]}, name="a: #b")
    (code,) = blocks(results, "code")
    assert study_of(read_spec(code["text"])) == results.study


def test_a_running_job_says_that_it_is_partial_and_what_failed():
    results = ragged()
    results.outcomes.notes[results.status("error") == Status.FAILED] = json.dumps(
        {"failure": "it did not converge"}
    )
    text = pages(results)
    assert all("partial" in page for page in text)
    assert f"{(results.status('error') == Status.FAILED).sum()} of" in text[0]
    for words in ("It did not converge", "was skipped in 2 scenarios", "Always the larger class"):
        assert words in " ".join(text)


@pytest.mark.parametrize("replicates", [0, 3])
def test_a_job_without_any_value_still_has_a_report(replicates):
    results = simulated(replicates)
    results.outcomes.status[:], results.outcomes.values[:] = Status.FAILED, np.nan
    assert "No replicate has given a value" in pages(results)[0]


def test_the_recovery_tables_are_laid_out_like_ghaffaris():
    results = preset("ghaffari-2013", 40)
    tables = [
        table for table in blocks(results, "table") if "true markers among" in table["caption"]
    ]
    assert [len(table["rows"]) for table in tables] == [14] * 4
    (table,) = (table for table in tables if "correlation 0.8 and noise 0.1" in table["caption"])
    assert table["header"][1:5] == ["<8", "8", "9", "10"]
    rows = {row[0][0]: [cell for cell, _ in row[1:]] for row in table["rows"]}
    recovery = TABLES["recovery"](results).query("correlation == 0.8 and noise != 0.05")
    for name, reads in (("Latent", "latent"), ("SAGE", "sage"), ("32.5M", "32.5M-32.55M")):
        found = recovery[(recovery["reads"] == reads) & (recovery["pipeline"] == 5)]
        shares = found.groupby(["samples", found["recovered"].clip(lower=7)])["probability"].sum()
        assert rows[name] == [f"{100 * share:.1f}" for share in shares]


def test_results_open_after_their_model_classifier_and_metric_have_gone():
    results = simulated(5, {"samples": [20, 40], "reads": ["latent", "1M"]})
    stored = results.study.model_dump_json()
    for old in ("gaussian-poisson", '"svm"', '"error"'):
        stored = stored.replace(old, old.replace("s", "z").replace("rr", "r"))
    old_job = replace(results, study=Study.model_validate_json(stored))
    assert list(TABLES["summary"](old_job)["mean"]) == list(TABLES["summary"](results)["mean"])
    assert "Figure 1" in pages(old_job)[0]


@pytest.mark.parametrize(
    ("lead", "verdict"),
    [(0.01, "more than simulation noise"), (0.0001, "too close to call"), (None, "equally well")],
)
def test_a_lead_is_judged_on_paired_replicates(lead, verdict):
    results = simulated(40, analysis={"classifier": ["lda", "svm"]})
    wobble = np.tile([-0.002, 0.002], 20)
    shared = np.linspace(0.1, 0.4, 40)  # far wider than the lead, but common to both
    results.outcomes.values[:, 0, :, 0] = np.c_[shared + (lead + wobble if lead else 0), shared]
    assert verdict in " ".join(answer(results))


def test_the_answer_prefers_a_pipeline_that_a_lab_can_run():
    results = simulated(
        10, analysis={"selection": ["markers", "t-test"], "classifier": ["lda", "svm"]}
    )
    results.outcomes.values[:, 0, :, 0] = [0.01, 0.02, 0.05, 0.2]
    results.outcomes.values[2:, 0, 2], results.outcomes.status[2:, 0, 2] = np.nan, Status.FAILED
    assert "“SVM, t-test”, has a mean error of 20.0%" in answer(results)[0]


def test_the_answer_names_the_depth_where_gains_end():
    results = simulated(
        10, {"reads": ["10K", "100K", "1M", "10M", "latent"]}, {"classifier": "lda"}
    )
    results.outcomes.values[:, :, 0, 0] = [0.3, 0.15, 0.105, 0.1, 0.02]
    sentences = " ".join(answer(results))
    assert "falls from 30.0% to 10.0%. Going beyond 1M reads gains less" in sentences
    assert "do not choose a depth" in sentences
