import json

import pytest

from seqplan_service.presets import presets
from seqplan_workers.errors import SpecError
from seqplan_workers.spec.expand import expand
from seqplan_workers.spec.schema import spec_schema
from seqplan_workers.spec.text import read_spec, write_spec
from seqplan_workers.study import Study


def spec(data=None, analysis=None, **others):
    return {"data": {"model": "gaussian-poisson", **(data or {})}, "analysis": analysis, **others}


def column(things, field):
    return [thing.fields[field] for thing in things]


def test_only_the_model_is_needed_and_the_drawn_seed_is_recorded():
    study = expand({"data": {"model": "gaussian-poisson"}})
    assert len(study.scenarios) == 1
    assert study.spec["seed"] == study.seed


@pytest.mark.parametrize("wrong", [{"samples": 1}, {"sampels": 9}, {"samples": []}, {"genes": 50}])
def test_a_fault_names_its_block(wrong):
    block = {"model": "gaussian-poisson"}
    with pytest.raises(SpecError, match=r"\(block 2\)") as refusal:
        expand({"data": [block, block | wrong, block]})
    assert [problem.block for problem in refusal.value.problems] == [1]


def test_axes_multiply_and_values_stay_as_written():
    classifiers = ["lda", {"name": "svm", "cost": [1, 0.5]}]
    study = expand(
        spec(
            {"samples": [60, 120], "reads": ["sage", "25M", 1000]},
            {"selection": "t-test", "classifier": classifiers},
        )
    )
    assert column(study.scenarios, "samples") == [60, 60, 60, 120, 120, 120]
    assert column(study.scenarios, "reads") == ["sage", "25M", 1000] * 2
    assert column(study.pipelines, "classifier") == ["lda", "svm(cost=1)", "svm(cost=0.5)"]
    assert len({pipeline.title for pipeline in study.pipelines}) == 3


def test_combinations_that_mean_the_same_run_once():
    study = expand(
        spec(
            {"reads": ["latent", "25M", 25e6], "noise": [0.05, 0.1]},
            {"transform": ["log-cpm", "tmm"], "selection": "none", "features": [5, 10]}
            | {"classifier": ["plda", "lda"]},
        )
    )
    assert column(study.scenarios, "noise") == [None, 0.05, 0.1]
    assert column(study.pipelines, "transform") == ["none", "log-cpm", "tmm"]


def test_impossible_pairs_are_skipped_with_the_reason():
    study = expand(
        spec({"reads": ["latent", "1M"]}, {"selection": "t-test", "classifier": ["lda", "plda"]})
    )
    assert study.active.tolist() == [[True, False], [True, True]]
    assert "plda needs counts" in study.skipped[0].reason


def test_sections_may_be_lists_of_blocks_and_the_model_an_axis():
    study = expand(
        {
            "data": [
                {"model": ["gaussian-poisson", "negative-binomial"], "dispersion": [0.1, 1]},
                {"model": "gaussian-poisson", "samples": 14},
            ],
            "analysis": [{"classifier": "lda", "selection": "t-test"}, {"classifier": "knn"}],
        }
    )
    assert column(study.scenarios, "dispersion") == [None, 0.1, 1, None]
    assert set(column(study.pipelines, "classifier")) == {"lda", "knn"}


def test_a_number_of_features_is_never_ignored():
    study = expand({"data": {"model": "negative-binomial"}, "analysis": {"features": 7}})
    assert set(column(study.pipelines, "features")) == {7}


def test_letter_case_does_not_matter():
    loud = {"Seed": 1, "Data": {"Model": "Gaussian-Poisson", "READS": "SAGE"}, "metrics": "AUC"}
    quiet = spec({"reads": "sage"}, seed=1, metrics=["auc"])
    assert expand(loud).scenarios == expand(quiet).scenarios
    assert expand(loud).metrics == ["auc"]


def test_a_holdout_is_stratified_and_rounds_training_up():
    study = expand(spec({"samples": 41, "class_share": 0.25}, evaluation={"holdout": 0.3}))
    assert study.scenarios[0].shape.training == (22, 7)
    assert study.scenarios[0].shape.test == (9, 3)


@pytest.mark.parametrize("name", presets())
def test_a_resolved_spec_gives_the_same_study_and_survives_storage(name):
    study = expand(read_spec(presets()[name].text))
    assert expand(read_spec(write_spec(study.spec))) == study
    assert Study.model_validate_json(study.model_dump_json()) == study


@pytest.mark.parametrize(
    ("document", "field", "words"),
    [
        ({}, "data.model", "missing"),
        ({"data": {"modle": "pilot"}}, "data.modle", "did you mean 'model'"),
        ({"data": "gaussian-poisson"}, "data", "mapping"),
        (spec(replicate=5), "replicate", "did you mean 'replicates'"),
        (spec({"sampels": 5}), "data.sampels", "did you mean 'samples'"),
        (spec({"model": "gausian-poisson"}), "data.model", "did you mean 'gaussian-poisson'"),
        (spec({"correlation": 1.5}), "data.correlation", "at least 0"),
        (spec({"noise": float("nan")}), "data.noise", "finite"),
        (spec({"samples": []}), "data.samples", "empty list"),
        (spec({"samples": 60.5}), "data.samples", "whole number"),
        (spec({"samples": True}), "data.samples", "yes-or-no"),
        (spec({"samples": [[1, 2]]}), "data.samples", "list inside a list"),
        (spec({"reads": "lots"}), "data.reads", "25M"),
        (spec({"samples": 20, "class_share": 0.05}), "data.samples", "at least 2"),
        (spec({"samples": 6}, {"classifier": {"name": "knn", "k": 9}}), "data.samples", "knn"),
        (spec({"reads": "latent"}, {"classifier": "plda"}), "analysis.classifier", "needs counts"),
        (spec({}, {"classifier": "svn"}), "analysis.classifier", "did you mean 'svm'"),
        (spec({}, {"classifier": {"name": "svm", "cots": 1}}), "analysis.classifier.cots", "cost"),
        (spec({}, {"selection": "markers", "features": 11}), "analysis.features", "at most 10"),
        (spec({}, {"tuning": "vc"}), "analysis.tuning", "'cv'"),
        (spec(metrics=["eror"]), "metrics", "did you mean 'error'"),
        (spec(evaluation={"holdout": 0.3, "test_samples": 9}), "evaluation", "not both"),
        (spec({"samples": 4}, evaluation={"holdout": 0.1}), "evaluation", "test samples"),
        (spec(keep_counts="some"), "keep_counts", "'all'"),
        (spec(seed=-1), "seed", "at least 0"),
        (spec({"samples": [*range(10, 210)], "noise": [0.1] * 200}), "data", "limit is 5,000"),
        (spec({"samples": [*range(10, 60)]}, replicates=10**6), "replicates", "limit"),
        ({"data": {"model": "resample"}}, "data.dataset", "required"),
    ],
)
def test_a_bad_spec_names_the_field_and_the_fix(document, field, words):
    with pytest.raises(SpecError) as refusal:
        expand(document)
    assert refusal.value.problems[0].field == field
    assert words in refusal.value.problems[0].message


def test_the_schema_is_json_and_every_field_has_help():
    schema = json.loads(json.dumps(spec_schema(), allow_nan=False))
    parts = [*schema["models"], *(part for kind in schema["parts"].values() for part in kind)]
    fields = [field for part in parts for field in part["fields"]]
    fields += schema["study"] + schema["analysis"] + schema["evaluation"]
    assert [entry["name"] for entry in [*parts, *fields] if not entry["help"]] == []
