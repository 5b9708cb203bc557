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


@pytest.mark.parametrize("samples", [6, 24])
@pytest.mark.parametrize("names", [IDS, SYMBOLS])
@pytest.mark.parametrize("name", ["LDH", "CDR", "nCells", "CD4 count", "DV200"])
def test_a_whole_numbered_covariate_in_a_small_pilot(tmp_path, name, names, samples):
    genes = BY_GENE.set_axis(names).iloc[:, :samples]
    frame = genes.T.copy()
    frame.insert(0, name, np.resize([310, 180, 520, 240, 450], samples))
    assert name in assert_read(tmp_path, frame, genes, samples_in="rows").sheet


def test_what_stands_before_a_trait_is_no_gene(tmp_path):
    genes = BY_GENE.set_axis(np.random.default_rng(2).permutation(SYMBOLS))
    frame = pd.DataFrame({"LDH": COVARIATES["n_cells"], "age": 60}, SAMPLES).join(genes.T)
    assert "LDH" in assert_read(tmp_path, frame, genes, samples_in="rows").sheet


def test_a_gene_named_like_a_trait_stays_in_the_midst_of_the_genes(tmp_path):
    genes = pd.concat([BY_GENE.add_suffix(f".{copy}", axis=0) for copy in range(8)])
    genes = genes.rename(index={genes.index[240]: "rin"})
    assert_read(tmp_path, genes.T, genes)


@pytest.mark.parametrize("name", ["tdTomato", "Cre", "luciferase", "let.7a.5p"])
@pytest.mark.parametrize("turn", [False, True])
def test_a_first_gene_stays_though_it_does_not_follow_the_depth(tmp_path, name, turn):
    genes = BY_GENE.rename(index={IDS[0]: name})
    genes.iloc[0] = COVARIATES["MMSE"]
    assert_read(tmp_path, genes.T if turn else genes, genes)


def test_a_total_that_includes_unlisted_genes(tmp_path):
    genes = BY_GENE.set_axis(np.random.default_rng(2).permutation(SYMBOLS))
    total = pd.DataFrame([(TOTALS * 1.3).astype(int)], ["AllReads"], SAMPLES)
    assert_read(tmp_path, pd.concat([total, genes]), genes)


def test_ranks_follow_the_samples_but_are_none(tmp_path):
    genes = BY_GENE**2 // 50
    assert_read(tmp_path, genes.assign(Rank=genes.sum(axis=1).rank().round()), genes)


def test_two_columns_named_alike_are_not_the_peers_of_freely_named_samples(tmp_path):
    genes = BY_GENE.iloc[:, :6].set_axis(["Anna", "Bo", "Cy", "Dee", "Ed", "Flo"], axis=1)
    places = np.random.default_rng(3).integers(1, 10**8, (60, 2))
    assert_read(tmp_path, genes.join(pd.DataFrame(places, IDS, ["hg19", "hg38"])), genes)


def test_copies_that_r_numbered_and_rounded_fpkm_are_not_samples(tmp_path):
    genes = BY_GENE.set_axis([f"K_{number}" for number in range(24)], axis=1)
    assert_read(tmp_path, genes.join((genes / DEPTHS).add_suffix(".1")), genes)
    fpkm = genes.floordiv(np.arange(60) % 7 + 1, axis=0).add_suffix("_FPKM")
    assert_read(tmp_path, genes.join(fpkm), genes)


@pytest.mark.parametrize(
    ("headings", "genes", "samples"),
    [
        (["gene", "name", "value"], IDS, SAMPLES),
        (["gene", "name", "value"], IDS, range(101, 125)),
        (["Var1", "Var2", "value"], IDS, range(101, 125)),
        (["entrez", "library", "n"], range(7000, 7060), SAMPLES),
    ],
)
def test_long_tables_as_r_writes_them(tmp_path, headings, genes, samples):
    frame = pd.DataFrame(COUNTS, list(map(str, genes)), list(map(str, samples)))
    long = frame.stack().reset_index().set_axis(headings, axis=1)
    assert_read(tmp_path, long.set_index(headings[1]), frame)


def test_two_header_lines_above_genes_with_no_names(tmp_path):
    measures = {"raw_counts": BY_GENE, "length": BY_GENE / 7, "RPKM": NORMALISED}
    frame = pd.concat(measures, axis=1).swaplevel(axis=1)[SAMPLES].set_axis([""] * 60)
    assert np.array_equal(read(tmp_path, frame.to_csv()).counts.T, COUNTS)


@pytest.mark.parametrize("measures_first", [False, True])
def test_measures_on_either_line_of_the_header(tmp_path, measures_first):
    frame = pd.concat({"Unique gene reads": BY_GENE, "Expression": NORMALISED}, axis=1)
    assert_read(tmp_path, frame if measures_first else frame.swaplevel(axis=1))


def test_repeated_genes_of_three_samples_are_no_long_table(tmp_path):
    frame = (BY_GENE.iloc[:, :3] // 40).set_axis(np.repeat(IDS[:15], 4))
    assert np.array_equal(read(tmp_path, frame.to_csv()).counts.T, frame)


def test_a_covariate_of_wide_range_is_no_gene_that_is_switched_on(tmp_path):
    frame = BY_GENE.T.copy()
    frame.insert(0, "OS", np.random.default_rng(1).permutation(np.geomspace(9, 4000, 24)).round())
    assert "OS" in assert_read(tmp_path, frame).sheet


@pytest.mark.parametrize(
    ("spell", "names"), [(str.capitalize, ["PMI", "CDR"]), (str.upper, ["PMI", "n_visits"])]
)
def test_covariates_before_symbols_in_no_order(tmp_path, spell, names):
    genes = BY_GENE.set_axis([spell(name) for name in SYMBOLS[::-1]])
    values = np.random.default_rng(2).integers(2, 48, (2, 24))
    frame = pd.concat([pd.DataFrame(values, names, SAMPLES), genes]).T
    assert_read(tmp_path, frame, genes, samples_in="rows")


@pytest.mark.parametrize("pick", [np.median, np.max])
def test_a_median_or_extreme_of_the_samples_is_no_sample(tmp_path, pick):
    assert_read(tmp_path, BY_GENE.assign(typical=pick(COUNTS, axis=1)))


def test_a_class_mean_is_no_sample_though_the_sheet_names_the_class(tmp_path):
    sheet = pd.DataFrame({"condition": ["wt", "ko"] * 12}, SAMPLES).to_csv()
    assert_read(tmp_path, BY_GENE.assign(avg_WT=COUNTS[:, ::2].mean(axis=1)), sheet=sheet)


def test_a_copy_may_be_marked_by_signs_alone(tmp_path):
    assert_read(tmp_path, BY_GENE.join((100 * BY_GENE / TOTALS).add_suffix(" (%)")))


@pytest.mark.parametrize("columns", [["Freq", "Var1", "Var2"], ["Var1", "Var2", "Freq", "tpm"]])
def test_a_long_table_is_told_wherever_its_measures_stand(tmp_path, columns):
    long = BY_GENE.rename_axis("Var1").reset_index().melt("Var1", None, "Var2", "Freq")
    upload = read(tmp_path, long.assign(tpm=long["Freq"] / 3.3)[columns].to_csv(index=False))
    assert (upload.gene_names, upload.sample_names) == (IDS, SAMPLES)
    assert np.array_equal(upload.counts.T, COUNTS)


def beside(genes, name, values, first):
    parts = [pd.DataFrame([values], [name], SAMPLES), genes]
    return pd.concat(parts if first else parts[::-1])


@pytest.mark.parametrize("name", ["CA125", "CA19-9", "LDH"])
@pytest.mark.parametrize("first", [False, True])
@pytest.mark.parametrize("turn", [False, True])
def test_a_marker_on_any_side_of_gene_ids(tmp_path, name, first, turn):
    frame = beside(BY_GENE, name, np.resize([310, 180, 520, 240, 450], 24), first)
    assert name in assert_read(tmp_path, frame.T if turn else frame).sheet


@pytest.mark.parametrize("first", [False, True])
@pytest.mark.parametrize("turn", [False, True])
def test_beside_symbols_in_no_order_a_covariate_is_set_apart_or_named(tmp_path, first, turn):
    genes = BY_GENE.set_axis(np.random.default_rng(2).permutation(SYMBOLS))

    def upload(frame, expected):
        options = {"samples_in": "rows" if turn else "columns"}
        return assert_read(tmp_path, frame.T if turn else frame, expected, **options)

    assert "MMSE" in upload(beside(genes, "MMSE", COVARIATES["MMSE"], first), genes).sheet
    like_a_rare_gene = beside(genes, "CDR", np.arange(24) % 4, first)
    notes = upload(like_a_rare_gene, like_a_rare_gene).description.notes
    assert any("could describe the samples: CDR." in note for note in notes)
    assert not any("could describe" in note for note in upload(genes, genes).description.notes)


def test_a_symbol_that_is_sorted_in_before_systematic_names_stays(tmp_path):
    genes = BY_GENE.set_axis(["HRA1", *(f"Y{'ABC'[at // 20]}L{at:03}W" for at in range(59))])
    genes.iloc[0] = COVARIATES["MMSE"] * np.resize([1, 9, 3], 24)
    assert_read(tmp_path, genes.T, genes)
