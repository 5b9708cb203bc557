import json
from dataclasses import replace

import pandas as pd
import pytest

from seqplan.client.errors import InputError
from seqplan.client.gene_lists import fixed_list
from seqplan_workers.errors import SpecError
from seqplan_workers.gene_names import find_genes
from seqplan_workers.spec.compatibility import check_gene_lists
from seqplan_workers.spec.expand import expand
from tests.workers.models.resample.made_up import dataset_of, run, study_of

NAMES = [
    "ENSG00000000003.15",
    "ENSG00000000003.15_PAR_Y",
    "ENSMUSG05",
    "Dl",
    "dl",
    "AC01.1",
    "Xist",
]


def listing(*lists):
    return {"selection": [{"name": "list", "genes": genes} for genes in lists]}


def test_letter_case_and_ensembl_versions_need_not_match():
    wanted = ["XIST", "ensg00000000003", "ENSMUSG05.2", "dl", "ENSG00000000003.9_PAR_Y"]
    assert find_genes(wanted, NAMES, "genes").tolist() == [6, 0, 2, 4, 1]


@pytest.mark.parametrize(
    ("wanted", "words"),
    [
        (["Xist", "AC01.2", "TP53"], "lack 2 of the 3 listed genes: AC01.2, TP53"),
        (["DL"], "DL could be any of Dl, dl"),
        (["Xist", "XIST"], "Xist and XIST are the same gene"),
    ],
)
def test_genes_at_fault_are_named(wanted, words):
    with pytest.raises(SpecError, match=words):
        find_genes(wanted, NAMES, "genes")


def test_a_list_is_used_whatever_the_labels_say_and_genes_without_reads_are_named():
    dataset = dataset_of([0, 1] * 12)
    dataset = replace(dataset, gene_names=[f"G{n}" for n in range(dataset.facts.genes)])
    dataset.counts[:, :3] = 0
    lists = listing(["g90", "G40", "G40"], ["G1", "G50", "G60"], ["G2"])
    study = study_of(dataset, analysis=lists, metrics=["error"])
    assert [pipeline.fields["features"] for pipeline in study.pipelines] == [2, 3, 1]
    outcomes = run(study, dataset, 1)
    assert outcomes.chosen[0, 0, :2].tolist() == [[40, 90, -1], [50, 60, -1]]
    assert json.loads(outcomes.notes[0, 0, 1])["fallback"].endswith("left out: G1")
    assert "no listed gene" in json.loads(outcomes.notes[0, 0, 2])["failure"]


def test_simulated_genes_cannot_be_listed():
    study = expand({"data": {"model": "transcriptome"}, "analysis": listing(["TP53"])})
    with pytest.raises(SpecError, match="needs a dataset"):
        check_gene_lists(study, {}.get)


@pytest.mark.parametrize(
    "text",
    [
        "TP53\nNA\n7157",
        "\ufeffGene Symbol\r\nTP53 \r\n\r\nNA\r\n7157\r\n",
        "# our signature\nTP53, NA\n7157\n",
        '"","x"\n"1","TP53"\n"2","NA"\n"3","7157"\n',
        "gene_id\tlogFC\nTP53\t1.5\nNA\t2\n7157\t-1\n",
        "gene\tlogFC\n1\tTP53\t1.5\n2\tNA\t2\n3\t7157\t-1\n",
        "symbol;logFC\nTP53;1,5\nNA;2\n7157;-1\n",
        '"x"\n"1" "TP53"\n"2" "NA"\n"3" "7157"\n',
        '"","baseMean","padj"\n"TP53",10.5,1e-08\n"NA",3,NA\n"7157",4,0.2\n',
        "logFC\tFDR\nTP53\t1.5\t0.1\nNA\t2\t0.1\n7157\t-1\t0.1\n",
        "ID,external_gene_name\n1,TP53\n2,NA\n3,7157\n",
        '"gene","note"\n"TP53","guardian; mutated"\n"NA",""\n"7157",""\n',
        "TP53\nNA,7157\n",
        "TP53 NA 7157\n",
        "marker,weight\nTP53,0.3\nNA,-1\n7157,2\n",
        "TP53\t0.3\nNA\t-1\n7157\t2\n",
    ],
)
def test_a_file_of_genes_is_read_as_people_save_it(tmp_path, text):
    (tmp_path / "genes").write_bytes(text.encode())
    assert fixed_list(tmp_path / "genes") == fixed_list(["TP53", "NA", 7157])


def test_a_workbook_of_genes_is_read(tmp_path):
    pd.DataFrame({"Gene": ["TP53", "NA", 7157], "logFC": 1.5}).to_excel(tmp_path / "genes.xlsx")
    assert fixed_list(tmp_path / "genes.xlsx") == fixed_list(["TP53", "NA", 7157])
    (tmp_path / "genes.xlsx").write_text("TP53")
    with pytest.raises(InputError, match="not a workbook"):
        fixed_list(tmp_path / "genes.xlsx")
    with pytest.raises(InputError, match="cannot be read"):
        fixed_list(tmp_path / "absent.xlsx")


@pytest.mark.parametrize(("content", "words"), [(b"gene\n", "no gene"), (b"PK\x03\xff", "UTF-8")])
def test_a_file_without_genes_is_refused(tmp_path, content, words):
    (tmp_path / "genes").write_bytes(content)
    with pytest.raises(InputError, match=words):
        fixed_list(tmp_path / "genes")
