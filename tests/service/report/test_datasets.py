import csv
import io
from collections import Counter
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
import typst
from pypdf import PdfReader

from seqplan_service.datasets.evaluate import evaluate_spec
from seqplan_service.downloads.csv_text import to_csv
from seqplan_service.render import figures, report, typesetting
from seqplan_service.render.findings import worded_findings
from seqplan_service.tables.by_name import TABLES, table_frames
from seqplan_workers.models import build_model
from seqplan_workers.models.base import Inputs
from seqplan_workers.study import Study
from support.held import answer_of, made_up, study_of
from support.specs import AWKWARD, awkward_dataset, pages
from tests.service.figures.layout import chart, collisions
from tests.workers.models.resample.made_up import dataset_of

pytestmark = pytest.mark.filterwarnings("ignore:Glyph .* missing from font")


@pytest.fixture
def results():
    """An evaluation whose shuffled labels do badly, and whose favourite genes have odd names."""
    datasets = {"d": awkward_dataset()}
    spec = evaluate_spec("d", datasets["d"].facts, batch="=site α")
    spec |= {"seed": 1, "name": " ".join(AWKWARD) + " \\u{41} ]] */ `"}
    made = made_up(study_of(spec, datasets), 39, inputs=Inputs(datasets))
    made.outcomes.values[:, scenario_with(made, labels="shuffled")] = 0.5
    rng, chosen = np.random.default_rng(0), made.outcomes.chosen
    chosen[..., :7] = np.arange(7)
    chosen[..., 7:10] = rng.integers(0, 10, (*chosen.shape[:3], 1)) + np.array([10, 20, 30])
    return made


def scenario_with(results, **fields):
    return next(
        n for n, s in enumerate(results.study.scenarios) if fields.items() <= s.fields.items()
    )


@pytest.fixture
def bare_machine(monkeypatch):
    fonts = typst.Fonts(include_system_fonts=False, font_paths=typesetting.font_folders())
    monkeypatch.setattr(typesetting, "_fonts", lambda: fonts)


@pytest.mark.usefixtures("bare_machine")
def test_names_stay_text_everywhere_on_a_machine_without_fonts(results):
    text = pages(results)
    assert results.study.name in text[0]
    for name in ("正常 #import", "$x$ <script>", "=site α", "*north*", "@south\\"):
        assert name in " ".join(text)
    svg = ElementTree.fromstring(figures.render(results, "genes", "svg"))
    pdf = PdfReader(io.BytesIO(figures.render(results, "genes", "pdf"))).pages[0].extract_text()
    assert set(AWKWARD) <= set(svg.itertext()) & set(pdf.splitlines())
    rows = list(csv.DictReader(io.StringIO(to_csv(TABLES["genes"](results)).decode())))
    assert [row["gene"] for row in rows[:7]] == [n.replace("=", "'=") for n in AWKWARD]
    assert rows[0]["batch"] == "'=site α"


def test_control_characters_and_long_names_do_not_break_a_figure(results):
    results.gene_names("d")[:3] = ["a\x00\x1b\nb", "W" * 500, "\ud800\uffff"]
    assert "a b" in ElementTree.fromstring(figures.render(results, "genes", "svg")).itertext()
    assert collisions(chart(results, "genes")) == []


def test_genes_are_counted_by_name(results):
    table, names = TABLES["genes"](results), results.gene_names("d")
    rows = table.query("scenario == 2 and pipeline == 1")
    expected = Counter(names[gene] for gene in results.chosen()[:, 2, 1, :10].ravel())
    assert dict(zip(rows["gene"], rows["times_chosen"], strict=True)) == expected
    assert list(rows["share"]) == sorted((times / 39 for times in expected.values()), reverse=True)
    assert sum(map(len, table_frames(results, "genes"))) == len(table)


def test_the_range_is_the_models_and_reaches_the_answer_and_the_curve(results):
    summary = TABLES["summary"](results).query("metric == 'balanced_error'")
    best = summary.query("scenario == 0").sort_values("mean").iloc[0]
    scenario, values = results.study.scenarios[0], results.values("balanced_error")
    low, high = build_model(scenario.settings).uncertainty(
        values[:, 0, best["pipeline"]], "balanced_error", scenario.shape
    )
    assert (best["low"], best["high"]) == (low, high)
    assert f"from {low:.1%} to {high:.1%}" in answer_of(results).headline
    for name in ("learning-curve", "depth-curve"):
        (band,) = (s.band for s in chart(results, name).panels[0].series if s.band)
        assert (band[0][-1], band[1][-1]) == (low, high)
        assert collisions(chart(results, name)) == []


def test_controls_never_pass_for_the_answer(results):
    headline = answer_of(replace(results)).headline
    for control in ({"labels": "shuffled"}, {"matching": "batch"}):
        results.outcomes.values[:, scenario_with(results, **control)] = 0
    answer = answer_of(results)
    assert answer.headline == headline
    assert (
        "With labels shuffled within each =site α, the balanced error is 0.0%." in answer.findings
    )


def test_a_batch_that_follows_the_label_is_flagged_with_its_table(results):
    answer = answer_of(results)
    assert "Batch (=site α) alone" in answer.cautions[0]
    assert "With batch taken into account" in answer.cautions[0]
    tables = [b for b in report.content(results)["body"] if "by batch" in b.get("caption", "")]
    rows = [[cell for cell, _ in row] for row in tables[0]["rows"]]
    assert rows == [["*north*", "3", "11"], ["@south\\", "13", "1"]]


def test_an_undeclared_batch_is_flagged_unasked():
    datasets = {"d": awkward_dataset()}
    spec = {"data": {"model": "resample", "dataset": "d"}}
    results = made_up(study_of(spec, datasets), 3, inputs=Inputs(datasets))
    assert "'=site α' alone predicts the label" in " ".join(report.content(results)["cautions"])


def evaluated(dataset, **fields):
    spec, datasets = evaluate_spec("d", dataset.facts, **fields), {"d": dataset}
    return made_up(study_of(spec, datasets), 3, inputs=Inputs(datasets))


def test_page_one_holds_its_figure_and_terms_beside_many_cautions():
    labels = np.repeat([0, 1], 20)
    columns = {f"a_column_with_a_long_name_{n}": labels + 5 for n in range(5)}
    results = evaluated(
        dataset_of(labels, run=np.arange(40) // 3 % 2 + labels, **columns), batch="run"
    )
    first, second, *_ = pages(results)
    assert all(words in first for words in ("more cautions", "Figure 1", "Percentage points."))
    assert second.startswith("Evidence")


def test_a_batch_that_is_the_class_is_the_headline_and_no_cure_is_claimed(results):
    labels = np.repeat([0, 1], 10)
    confounded = evaluated(dataset_of(labels, run=labels), batch="run")
    assert "Class and batch cannot be told apart" in answer_of(confounded).headline
    cure = "Batch was taken into account"
    assert cure not in str(report.content(confounded))
    assert str(report.content(results)).count(cure) == 1


def test_donors_are_flagged_only_until_they_are_kept_together():
    donors = np.arange(48) // 4
    dataset = dataset_of(donors % 2, fold=1, donor=donors)
    cautions = worded_findings(evaluated(dataset)).cautions
    assert ("donors_split", "group", "donor") in [(c.code, c.option, c.value) for c in cautions]
    assert "donor" not in " ".join(answer_of(evaluated(dataset, group="Donor")).cautions)


def test_a_colleague_is_told_of_a_confounder_but_not_of_its_name():
    labels = np.repeat([0, 1], 10)
    results = evaluated(dataset_of(labels, hiv_status=labels + 5))
    assert "hiv_status" in worded_findings(results).model_dump_json()
    shared = replace(results, with_data=False)
    assert "only the job’s owner sees predicts the label" in answer_of(shared).cautions[0]
    assert "hiv" not in worded_findings(shared).model_dump_json() + str(report.content(shared))


def test_samples_that_are_too_shallow_are_counted_out_everywhere():
    dataset = dataset_of(np.repeat([0, 1], 10))
    sizes = [10.0] * 4 + [1e6] * 15 + [10.0]
    dataset = replace(dataset, facts=dataset.facts.model_copy(update={"library_sizes": sizes}))
    results = evaluated(dataset, min_reads="100K")
    assert list(worded_findings(results).samples.classes.values()) == [6, 9]
    assert "dropped 5 of the 20 samples" in answer_of(results).cautions[0]
    assert "15 samples: 9 of" in str(report.content(results))


def test_a_changed_model_costs_only_the_range(results):
    stored = results.study.model_dump(mode="json")
    for scenario in stored["scenarios"]:
        scenario["settings"]["since_removed"] = 1
    old_job = replace(results, study=Study.model_validate(stored))
    summary = TABLES["summary"](old_job)
    assert summary["low"].isna().all()
    assert list(summary["mean"]) == list(TABLES["summary"](results)["mean"])
    assert "Figure 1" in " ".join(pages(old_job))
