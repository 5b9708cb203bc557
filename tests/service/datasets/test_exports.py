"""Tables as sequencing services, public archives and R write them."""

import numpy as np
import pandas as pd
import pytest

from tests.service.datasets.files import (
    COUNTS,
    GENES,
    LABELS,
    SAMPLES,
    SHEET,
    assert_is_the_experiment,
    lines,
    read,
    refused,
    rows,
)

BY_GENE = pd.DataFrame(COUNTS.T, GENES, SAMPLES)
BY_SAMPLE = BY_GENE.T
NUMBERS = np.arange(len(GENES)) % 22 + 1


def annotated(*columns, corner="gene_id"):
    return BY_GENE.assign(**dict.fromkeys(columns, NUMBERS)).to_csv(sep="\t", index_label=corner)


def with_rows(*names):
    return lines(rows() + [[name, *range(9_000, 9_006)] for name in names])


EXPORTS = {
    "Novogene": annotated("gene_chr", "gene_start", "gene_end", "gene_strand", "gene_length"),
    "BioMart": annotated(
        "Chromosome/scaffold name",
        "Gene start (bp)",
        "Gene % GC content",
        "Transcript length (including UTRs and CDS)",
        "Transcript count",
        "NCBI gene (formerly Entrezgene) ID",
        corner="Gene stable ID",
    ),
    "biomaRt": annotated("chromosome_name", "start_position", "entrezgene_id", "transcript_count"),
    "recount's annotation": annotated("bp_length", "score"),
    "GTEx": f"#1.2\n{len(GENES)}\t6\n" + annotated("Description", corner="Name"),
    "Xena": annotated(corner="sample"),
    "edgeR": annotated("logFC", "logCPM", "LR", "PValue", "FDR"),
    "limma": annotated("logFC", "AveExpr", "P.Value", "adj.P.Val"),
    "merged in R": annotated("Length.x", "Length.y", "gene_length_bp", "total_exon_length"),
    "miRDeep2": BY_GENE.assign(read_count=COUNTS.sum(axis=0), precursor="p")
    .join((BY_GENE / 7).add_suffix("(norm)"))
    .to_csv(sep="\t", index_label="#miRNA"),
    "nf-core transcripts": lines(
        [["tx", "gene_id", *SAMPLES], *([row[0], "A", *row[1:]] for row in rows()[1:])], "\t"
    ),
    "totals in words": with_rows("Total mapped reads", "total_assigned", "Sum of counts"),
    "HTSeq summaries, turned in R": BY_SAMPLE.assign(
        X__no_feature=9_000, X__ambiguous=70, group=LABELS
    ).to_csv(index_label="sample"),
}


@pytest.mark.parametrize("sheet", [None, SHEET], ids=["alone", "with a sheet"])
@pytest.mark.parametrize("source", EXPORTS)
def test_an_export_gives_the_counts_alone(tmp_path, source, sheet):
    assert_is_the_experiment(read(tmp_path, EXPORTS[source], sheet))


def test_htseq_with_an_extra_attribute(tmp_path):
    files = {
        f"{sample}.txt": lines(
            [*zip(GENES, "x" * len(GENES), own, strict=True), ["__no_feature", "", 9]], "\t"
        )
        for sample, own in zip(SAMPLES, COUNTS, strict=True)
    }
    assert_is_the_experiment(read(tmp_path, files, SHEET))


def test_stringtie_abundances_are_not_counts(tmp_path):
    header = ["Gene ID", "Gene Name", "Reference", "Strand", "Start", "End", "Coverage", "FPKM"]
    body = [[gene, "x", 1, "+", 10, 90, 2.5, 1.25] for gene in GENES]
    assert "holds normalised values" in refused(tmp_path, lines([header, *body], "\t"))


CLINICAL = {
    "by their names": BY_SAMPLE.assign(group_code=[0, 0, 0, 1, 1, 1], os_days=800, state=LABELS),
    "beyond the text": BY_SAMPLE.assign(state=LABELS, relapsed=[0, 0, 0, 1, 1, 1], psa=4),
    "before the text": pd.DataFrame({"psa": 4, "state": LABELS}, SAMPLES).join(BY_SAMPLE),
}


@pytest.mark.parametrize("way", CLINICAL)
def test_clinical_numbers_are_not_genes(tmp_path, way):
    upload = read(tmp_path, CLINICAL[way].to_csv(), label="state")
    assert_is_the_experiment(upload)
    assert set(upload.sheet) == set(CLINICAL[way]) - set(GENES)


def test_genes_stay_genes_beside_a_label_and_with_a_traits_name(tmp_path):
    frame = BY_SAMPLE.rename(columns={"G0": "age-1", "G35": "sex-1"})
    frame.insert(20, "state", LABELS)
    assert np.array_equal(read(tmp_path, frame.to_csv(), label="state").counts, COUNTS)


def test_long_donor_numbers_in_a_row_stay_distinct(tmp_path):
    donors = list(map(str, range(80423810, 80423816)))
    assert read(tmp_path, lines([*rows(), ["donor", *donors]])).sheet["donor"] == donors
