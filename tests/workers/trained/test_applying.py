import numpy as np
import pandas as pd
import pytest

from seqplan_workers.errors import SpecError
from seqplan_workers.trained.alignment import Alignment
from seqplan_workers.trained.applying import SHIFT_LIMIT
from seqplan_workers.trained.model_file import ModelFile
from support.trained import applied, model_of, whole_fit
from tests.manual import code_blocks
from tests.workers.trained.made_up import GENES, samples

NEW, _ = samples(200, seed=2)
PANEL = {"selection": "moderated-t", "features": 12}


@pytest.fixture(scope="module")
def model():
    return model_of(whole_fit(*samples(41, seed=1), GENES))


def by_the_manual(model, counts, folder, monkeypatch):
    monkeypatch.chdir(folder)
    (folder / "model.json").write_bytes(model.written())
    pd.DataFrame(counts.T, GENES)[::-1].to_csv("new.tsv", sep="\t")
    blocks = code_blocks("docs/reference/model-file.md")
    usual, vst = (code for kind, code in blocks if kind == "python")
    (values,) = (line for line in usual.splitlines() if line.startswith("values ="))
    others = {"vst": vst, "none": "values = counts.loc[model['genes']]", "log-cpm": values}
    exec(usual.replace(values, others[model.normalisation.method]), names := {})
    return names["probabilities"]


@pytest.mark.parametrize(
    ("classes", "pipeline"),
    [
        (2, {}),
        (2, {"transform": "vst"}),
        (2, {"transform": {"name": "vst", "size_factors": "poscounts"}, **PANEL}),
        (2, {"transform": "none", "classifier": "lda", **PANEL}),
        (2, {"classifier": "logistic", "class_weight": "none", "tuning": "cv", **PANEL}),
        (2, {"classifier": {"name": "elastic-net", "recalibrate": True}}),
        (2, {"classifier": "centroids", "selection": {"name": "list", "genes": GENES[3:9]}}),
        (2, {"classifier": {"name": "svm", "kernel": "linear"}, **PANEL}),
        (4, {}),
        (3, {"classifier": "lda", **PANEL}),
    ],
)
def test_the_file_and_the_manual_give_the_engines_probabilities(
    classes, pipeline, tmp_path, monkeypatch
):
    fit = whole_fit(*samples(41, 1, classes), GENES, **pipeline)
    model, expected = ModelFile.read(model_of(fit).written()), fit.probabilities(NEW[:, :-1] * 1.0)
    assert expected.std(axis=0).min() > 0.01
    np.testing.assert_allclose(applied(model, NEW, GENES).probabilities, expected, atol=1e-9)
    manual = by_the_manual(model, NEW, tmp_path, monkeypatch)
    np.testing.assert_allclose(manual, expected, atol=1e-9)


@pytest.mark.parametrize(
    "pipeline",
    [{"transform": "tmm"}, {"classifier": "svm"}, {"classifier": {"name": "forest", "trees": 20}}],
)
def test_what_would_hold_samples_has_no_weights_and_fits_the_same_again(pipeline):
    one, other = (whole_fit(*samples(21, 1), GENES, **PANEL | pipeline) for _ in range(2))
    assert model_of(one).weights is None
    assert np.array_equal(*(fit.probabilities(NEW[:, :-1] * 1.0) for fit in (one, other)))


def test_a_sample_gets_the_very_same_in_any_company_and_any_table(model):
    together = applied(model, NEW, GENES)
    order = np.random.default_rng(0).permutation(len(GENES))
    names = ["rRNA", *(GENES[place].lower().partition(".")[0] + ".99" for place in order)]
    table = np.column_stack([np.full(len(NEW), 10**7), NEW[:, order]])
    table[:, names.index(GENES[-1].lower().partition(".")[0] + ".99")] = 10**6  # silent in training
    for rows in ([7], [7, 3], slice(None, None, -1)):
        found = applied(model, np.asfortranarray(table[rows]), names)
        assert np.array_equal(found.probabilities, together.probabilities[rows])
        assert np.array_equal(found.distances, together.distances[rows])


def without(genes):
    kept = [place for place, gene in enumerate(GENES) if gene not in genes]
    return NEW[:, kept], [GENES[place] for place in kept]


def test_usual_values_stand_in_for_a_few_minor_genes(model):
    counts, genes = without(model.genes[-8:])
    assert Alignment(model, genes).missing == 8
    whole = applied(model, NEW, GENES).probabilities
    change = applied(model, counts, genes).probabilities - whole
    as_zeros = applied(model, NEW * np.isin(GENES, genes), GENES).probabilities - whole
    assert 0 < np.abs(change).mean() < np.abs(as_zeros).mean() / 3


def test_genes_that_matter_must_be_there(model):
    panel = model_of(whole_fit(*samples(41, 1), GENES, **PANEL))
    for which, lacking, words in [
        (model, model.genes[:1], model.genes[0]),
        (model, model.genes[100:200], "100 of the"),
        (panel, panel.genes[-1:], "1 of the 12"),
        (panel, set(GENES) - set(panel.genes), "cannot be normalised"),
    ]:
        with pytest.raises(SpecError, match=f"genes that matter are missing.*{words}"):
            applied(which, *without(lacking))


def test_a_gene_that_could_be_either_of_two_is_not_guessed(model):
    stem = model.genes[0].partition(".")[0]
    names = [f"{stem}.98" if gene == model.genes[0] else gene for gene in GENES]
    with pytest.raises(SpecError, match=model.genes[0]):
        Alignment(model, [*names, f"{stem}.99"])


def test_flags(any_seed):
    model = model_of(whole_fit(*samples(41, 2 * any_seed), GENES))
    new, _ = samples(200, 2 * any_seed + 1)
    usual = applied(model, new, GENES)
    assert np.mean(usual.is_shallow | usual.is_unlike) <= 0.05
    assert usual.shift < 0.2
    random = np.random.default_rng(any_seed)
    assert applied(model, random.binomial(new, 0.001), GENES).is_shallow.all()
    assert applied(model, samples(50, any_seed, tissue=1)[0], GENES).is_unlike.all()
    batch = applied(model, new * np.exp(random.normal(0, 0.35, len(GENES))), GENES)
    assert batch.shift > SHIFT_LIMIT
    assert batch.is_unlike.mean() < 0.5
