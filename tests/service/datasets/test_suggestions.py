import pytest

from seqplan_service.datasets.class_choices import class_choices
from seqplan_service.datasets.roles import roles_of


@pytest.mark.parametrize(
    ("sizes", "chosen"),
    [
        ({"affected": 4, "unaffected": 4}, ["unaffected", "affected"]),
        ({"ER+": 4, "ER-": 4, "NA": 9}, ["ER-", "ER+"]),
        ({"DMSO": 4, "BEZ235": 4, "": 9}, ["DMSO", "BEZ235"]),
        ({"EU": 4, "NA": 4}, ["NA", "EU"]),
        ({"adenoma": 3, "normal": 4, "tumour": 6, "cyst": 1}, ["normal", "adenoma", "tumour"]),
    ],
)
def test_the_classes_offered_first(sizes, chosen):
    values = [name for name, size in sizes.items() for _ in range(size)]
    rows = range(len(values))
    sheet = {"tube": list(map(str, rows)), "lane": ["ab"[row % 2] for row in rows]}
    choices = class_choices(sheet | {"Condition": values}, None, [])
    assert [column.name for column in choices.columns] == ["lane", "Condition"]
    assert choices.columns[1].chosen == chosen
    assert choices.columns[1].positive == (chosen[1] if len(chosen) == 2 else None)
    listed = {each.name: each.samples for each in choices.columns[1].classes}
    assert listed == {name: size for name, size in sizes.items() if name}
    assert choices.label == ("lane" if "NA" in chosen else "Condition")


@pytest.mark.parametrize(
    "roles",
    [
        {"samples.xlsx": "counts"},
        {"samples_counts.csv": "counts", "coldata.csv": "sheet", ".DS_Store": None},
        {"GSE1_raw.rds": "counts", "GSE1_series_matrix.txt.gz": "sheet"},
        {
            "a/b.star_gene_counts.tsv": "counts",
            "MANIFEST.txt": None,
            "gdc_sample_sheet.tsv": "sheet",
        },
        {"a.csv": "counts", "samples.csv": "counts", "design.csv": "counts"},
        {"metastasis_ReadsPerGene.out.tab": "counts", "metastasis_Aligned.out.bam": None},
        {"run/a/quant.sf": "counts", "run/a/aux/meta.tsv": None, "run/samples.csv": "sheet"},
    ],
)
def test_files_get_their_roles_from_their_names(roles):
    assert roles_of(list(roles)) == list(roles.values())
