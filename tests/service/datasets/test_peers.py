"""Rows and columns are judged against their peers: in what is left out, and in what stays."""

import numpy as np
import pandas as pd
import pytest

from tests.service.datasets.files import read

RANDOM = np.random.default_rng(7)
DEPTHS = RANDOM.lognormal(0, 0.5, 24)
SAMPLES = [f"K{number:02}" for number in range(24)]
IDS = [f"ENSG{number:011}" for number in range(60)]
SYMBOLS = [f"{a}{b}X{number or ''}" for a in "ABCD" for b in "EFGHI" for number in range(3)]
COUNTS = RANDOM.poisson(
    RANDOM.lognormal(5, 1.5, (60, 1)) * RANDOM.gamma(8, 1 / 8, (60, 24)) * DEPTHS
)
BY_GENE = pd.DataFrame(COUNTS, IDS, SAMPLES)
TOTALS = COUNTS.sum(axis=0)

COVARIATES = {
    "MMSE": RANDOM.integers(20, 31, 24),
    "APOE4": RANDOM.integers(0, 3, 24),
    "PC1": RANDOM.normal(size=24).round(3),
    "CRP": [*RANDOM.integers(1, 40, 23), None],
    "pct_mito": RANDOM.uniform(1, 9, 24).round(2),
    "n_cells": RANDOM.integers(100, 900, 24),
    "nUMI": TOTALS + 900,
}


def assert_read(folder, frame, expected=BY_GENE, **options):
    upload = read(folder, frame.to_csv(), **options)
    assert (upload.gene_names, upload.sample_names) == (list(expected.index), list(expected))
    assert np.array_equal(upload.counts.T, expected)
    return upload


@pytest.mark.parametrize("place", [0, 60])
@pytest.mark.parametrize("name", COVARIATES)
def test_a_covariate_beside_the_genes_goes_to_the_sheet(tmp_path, name, place):
    frame = BY_GENE.T.copy()
    frame.insert(place, name, COVARIATES[name])
    assert name in assert_read(tmp_path, frame).sheet


@pytest.mark.parametrize("name", ["MMSE", "APOE4", "pct_mito", "n_cells", "nUMI"])
@pytest.mark.parametrize("turn", [False, True])
def test_a_covariate_before_gene_symbols(tmp_path, name, turn):
    genes = BY_GENE.set_axis([*SYMBOLS[3:], "ZA", "ZB", "ZC"])
    frame = pd.concat(
        [pd.DataFrame([COVARIATES[name]], [name.replace("APOE", "E")], SAMPLES), genes]
    )
    assert_read(tmp_path, frame.T if turn else frame, genes, samples_in="rows" if turn else "auto")


@pytest.mark.parametrize("place", [0, 30, 60])
@pytest.mark.parametrize("turn", [False, True])
def test_a_total_is_no_gene_wherever_it_stands(tmp_path, place, turn):
    total = pd.DataFrame([TOTALS], ["ALL"], SAMPLES)
    frame = pd.concat([BY_GENE[:place], total, BY_GENE[place:]])
    assert_read(tmp_path, frame.T if turn else frame)


@pytest.mark.parametrize(
    ("name", "times"), [("<type 'str'>", 0.01), ("unassigned", 0.6), ("QC", 2)]
)
def test_a_last_row_that_pools_reads_is_no_gene(tmp_path, name, times):
    pool = pd.DataFrame([(TOTALS * times).astype(int)], [name], SAMPLES)
    assert_read(tmp_path, pd.concat([BY_GENE, pool]))


@pytest.mark.parametrize("name", ["EGFP", "tdTomato", "ERCC-00002", "Y_RNA", "HPV16_E6"])
@pytest.mark.parametrize("place", [0, -1])
@pytest.mark.parametrize("turn", [False, True])
def test_transgenes_and_spike_ins_stay(tmp_path, name, place, turn):
    genes = BY_GENE.rename(index={IDS[place]: name})
    genes.iloc[place] = np.random.default_rng(1).poisson(300 * DEPTHS)
    assert_read(tmp_path, genes.T if turn else genes, genes)


NORMALISED = BY_GENE / DEPTHS
BESIDE = {
    "rounded copies": NORMALISED.round().astype(int).add_suffix("_scaled"),
    "logged copies": np.log2(NORMALISED + 1).round(3).add_prefix("vst "),
    "flags": pd.DataFrame(RANDOM.integers(0, 3, (60, 2)), IDS, ["iso_5p", "iso_3p"]),
    "places": pd.DataFrame({"tss": RANDOM.integers(1, 10**8, 60)}, IDS),
    "a sum": BY_GENE.sum(axis=1).to_frame("Gesamt"),
    "statistics": pd.DataFrame(
        {"avgExpr": BY_GENE.mean(axis=1), "t": [None, *RANDOM.normal(size=59)]}
    ),
}


@pytest.mark.parametrize("first", [False, True])
@pytest.mark.parametrize("kind", BESIDE)
def test_other_columns_are_not_samples(tmp_path, kind, first):
    assert_read(tmp_path, BESIDE[kind].join(BY_GENE) if first else BY_GENE.join(BESIDE[kind]))


def test_sartools_table_gives_the_raw_counts(tmp_path):
    means = pd.DataFrame(
        {"WT": NORMALISED.iloc[:, :12].mean(axis=1), "KO": NORMALISED.mean(axis=1)}
    )
    frame = BY_GENE.join(NORMALISED.round().add_prefix("norm.")).assign(baseMean=1.5)
    assert_read(tmp_path, frame.join(means.round()).assign(dispMAP=RANDOM.random(60)))


def test_odd_samples_stay(tmp_path):
    other_tissue = RANDOM.poisson(RANDOM.lognormal(5, 1.5, (60, 1)), (60, 2))
    frame = BY_GENE.rename(columns={"K00": "pool"}).assign(
        brain1=other_tissue[:, 0],
        brain2=other_tissue[:, 1],
        shallow=RANDOM.poisson(COUNTS[:, 0] / 50),
    )
    assert_read(tmp_path, frame, frame)
    repeats = BY_GENE.add_suffix("_pre").join(BY_GENE.apply(RANDOM.poisson).add_suffix("_post"))
    assert_read(tmp_path, repeats, repeats)


def test_a_column_that_the_sheet_names_is_a_sample(tmp_path):
    frame = BY_GENE.join(BESIDE["places"])
    assert_read(tmp_path, frame, frame, sheet="\n".join(["sample", *frame]))
