"""The files that counting programs write, one for each sample."""

import numpy as np
import pytest

from tests.service.datasets.files import (
    COUNTS,
    GENES,
    SAMPLES,
    SHEET,
    assert_is_the_experiment,
    lines,
    read,
    refused,
)

# The file's name, its header, and a row from a gene and its count.
PROGRAMS = {
    "HTSeq": ("{}.htseq.counts", "", "{gene}\t{count}"),
    "salmon": (
        "out/{}/quant.sf",
        "Name\tLength\tEffectiveLength\tTPM\tNumReads",
        "{gene}\t900\t750.5\t1.25\t{count}.000",
    ),
    "kallisto": (
        "{}/abundance.tsv",
        "target_id\tlength\teff_length\test_counts\ttpm",
        "{gene}\t900\t750.5\t{count}\t1.25",
    ),
    "RSEM": (
        "{}.genes.results",
        "gene_id\ttranscript_id(s)\tlength\teffective_length\texpected_count\tTPM\tFPKM",
        "{gene}\tT1,T2\t900.00\t750.50\t{count}.00\t1.25\t1.10",
    ),
    "featureCounts": (
        "{}.txt",
        "# Program:featureCounts\nGeneid\tChr\tStart\tEnd\tStrand\tLength\tgene_name\trank\t"
        "/data/{}/Aligned.sortedByCoord.out.bam",
        "{gene}\t1;1\t10;50\t20;90\t+;+\t52\tx\t2\t{count}",
    ),
    "STAR": (
        "{}_ReadsPerGene.out.tab",
        "N_unmapped\t5\t5\t5\nN_multimapping\t7\t7\t7\nN_noFeature\t9\t9999999\t9",
        "{gene}\t{more}\t1\t{count}",
    ),
    "GDC": (
        "{}.tsv",
        "# gene-model: v36\ngene_id\tgene_name\tunstranded\tstranded_first\tstranded_second\t"
        "tpm_unstranded\nN_unmapped\t\t5\t5\t5\t",
        "{gene}\tx\t{count}\t40\t41\t0.5",
    ),
    "a plain heading": ("{}.tsv", "gene\tcount", "{gene}\t{count}"),
    "the same heading in each": ("{}.tsv", "gene\tvalue", "{gene}\t{count}"),
}


def files_of(program):
    name, header, row = PROGRAMS[program]
    return {
        name.format(sample): lines(
            [[header.format(sample)]]
            + [[row.format(gene=g, count=n, more=n + 1)] for g, n in zip(GENES, own, strict=True)]
        )
        for sample, own in zip(SAMPLES, COUNTS, strict=True)
    }


@pytest.mark.parametrize("sheet", [None, SHEET], ids=["alone", "with a sheet"])
@pytest.mark.parametrize("program", PROGRAMS)
def test_each_programs_files_give_the_counts(tmp_path, program, sheet):
    assert_is_the_experiment(read(tmp_path, files_of(program), sheet))


def test_the_strand_is_explained_and_can_be_chosen(tmp_path):
    notes = read(tmp_path, files_of("STAR")).notes
    assert any("reverse column was taken, because 0%" in note for note in notes)
    assert np.array_equal(read(tmp_path, files_of("STAR"), strand="unstranded").counts, COUNTS + 1)


def test_files_are_joined_by_gene_name(tmp_path):
    files = files_of("HTSeq")
    last = "trt_3.htseq.counts"
    files[last] = "\n".join(reversed(files[last].splitlines()))
    assert_is_the_experiment(read(tmp_path, files))
    files[last] = files[last].replace("TP53", "MYC")
    assert "do not list the same genes: MYC, TP53" in refused(tmp_path, files)
