"""Tasks from the public cohorts: easy, hard and hopeless ones."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from seqplan_workers.dataset import Dataset
from support.truths import as_dataset


@dataclass(frozen=True)
class Task:
    """The classes are queries of the cohort's sample sheet."""

    cohort: str
    name: str
    classes: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.cohort}: {self.name}"

    def dataset(self, folder: Path) -> Dataset:
        counts, sheet = _read(folder, self.cohort)
        members = np.array([sheet.eval(query) for query in self.classes])
        kept = members.any(axis=0)
        counts = counts[kept]
        return as_dataset(counts.compress(counts.any(axis=0), axis=1), members.argmax(axis=0)[kept])


def _between(cohort: str, name: str, column: str, *values: str) -> Task:
    return _where(cohort, name, *(f"{column} == {value!r}" for value in values))


def _where(cohort: str, name: str, *queries: str) -> Task:
    return Task(cohort, name, queries)


TASKS = [
    _between("glioma", "codeletion", "idh_codel", "IDHmut-non-codel", "IDHmut-codel"),
    _between("glioma", "IDH", "idh_codel", "IDHmut-non-codel", "IDHwt"),
    _between("glioma", "histology", "histology", "astrocytoma", "oligodendroglioma"),
    _between("glioma", "mixed histology", "histology", "oligoastrocytoma", "oligodendroglioma"),
    _between("glioma", "grade", "grade", "G2", "G3"),
    _between("kidney", "type", "cancer_type", "KIRC", "KIRP"),
    _between("kidney", "grade", "kirc_grade", "low", "high"),
    _between("kidney", "sex", "sex", "female", "male"),
    _where("kidney", "age", "age < 55", "age > 66"),
    _between("uterus", "copy number", "subtype", "CN_LOW", "CN_HIGH"),
    _between("uterus", "MSI", "subtype", "CN_LOW", "MSI"),
    _between("uterus", "POLE", "subtype", "MSI", "POLE"),
    _between("uterus", "histology", "histology", "endometrioid", "serous"),
    _between("uterus", "grade", "endometrioid_grade", "low", "high"),
    _between("bladder", "growth", "growth", "papillary", "non-papillary"),
    _between("bladder", "stage", "stage", "early", "late"),
    _between("head and neck", "grade", "grade", "low", "high"),
    _between("head and neck", "organ", "organ", "tongue", "larynx"),
    _where("head and neck", "tonsil", "organ in ('tongue', 'larynx')", "organ == 'tonsil'"),
    _between("plasma", "KD or MISC", "diagnosis", "KD", "MISC"),
    _where("plasma", "infection", "diagnosis in ('KD', 'MISC')", "diagnosis not in ('KD', 'MISC')"),
    _where("plasma", "age", "age_years < 4", "age_years > 5"),
    _between("plasma", "sex", "sex", "female", "male"),
    _between("lymphoblasts", "population", "population", "CEU", "YRI"),
    _between("lymphoblasts", "sex", "sex", "female", "male"),
    _between("lung", "type", "condition", "T1", "T2"),
    _between("yeast", "knockout", "condition", "WT", "Snf2"),
    _between("cervix", "tumour", "condition", "normal", "tumor"),
    _between("tuberculosis", "active", "status", "LTBI", "PTB"),
    _where(
        "breast", "histology", "groups.str.contains('Ductal')", "groups.str.contains('Lobular')"
    ),
]
# These take no part in fitting the forecast's constants.
TASKS_OF_SEVERAL_CLASSES = [
    _between("glioma", "subtype", "idh_codel", "IDHmut-non-codel", "IDHmut-codel", "IDHwt"),
    _between(
        "glioma", "histologies", "histology", "astrocytoma", "oligoastrocytoma", "oligodendroglioma"
    ),
    _where(
        "glioma",
        "subtype and grade",
        *(
            f"idh_codel == 'IDHmut-{subtype}' and grade == {grade!r}"
            for subtype in ("non-codel", "codel")
            for grade in ("G2", "G3")
        ),
        "idh_codel == 'IDHwt'",
    ),
    _between("uterus", "subtype", "subtype", "CN_LOW", "CN_HIGH", "MSI", "POLE"),
    _where(
        "uterus",
        "histology and grade",
        "endometrioid_grade == 'low'",
        "endometrioid_grade == 'high'",
        "histology == 'serous'",
    ),
    _between("kidney", "types", "cancer_type", "KIRC", "KIRP", "KICH"),
    _where(
        "kidney",
        "type and grade",
        "kirc_grade == 'low'",
        "kirc_grade == 'high'",
        "cancer_type == 'KIRP'",
        "cancer_type == 'KICH'",
    ),
    _between("head and neck", "organs", "organ", "tongue", "larynx", "tonsil"),
    _where(
        "bladder",
        "growth and stage",
        *(
            f"growth == {growth!r} and stage == {stage!r}"
            for growth in ("papillary", "non-papillary")
            for stage in ("early", "late")
        ),
    ),
    _between("plasma", "diagnosis", "diagnosis", "KD", "MISC", "viral_infection"),
    _where(
        "lymphoblasts",
        "population and sex",
        *(
            f"population == {population!r} and sex == {sex!r}"
            for population in ("CEU", "YRI")
            for sex in ("female", "male")
        ),
    ),
]

_TABLES = {
    "glioma": ["tcga_glioma_mirna/counts.tsv.gz"],
    "kidney": ["tcga_kidney_mirna/counts.tsv.gz"],
    "uterus": ["tcga_uterus_mirna/counts.tsv.gz"],
    "bladder": ["tcga_bladder_mirna/counts.tsv.gz"],
    "head and neck": ["tcga_head_neck_mirna/counts.tsv.gz"],
    "plasma": ["cfrna_children/counts.tsv.gz"],
    "lymphoblasts": ["montgomery_pickrell/counts.tsv.gz"],
    "lung": ["tcga_lung/lung_train.txt.gz"],
    "yeast": ["yeast_snf2/counts.tsv.gz"],
    "cervix": ["cervical/cervical.txt"],
    "tuberculosis": ["tb_london/counts.tsv.gz", "tb_south_africa/counts.tsv.gz"],
}


@cache
def _read(folder: Path, cohort: str) -> tuple[np.ndarray, pd.DataFrame]:
    """Return sample × gene counts, and the sheet in their order."""
    if cohort == "breast":  # samples are in rows, and end with their label and name
        table = pd.read_csv(folder / "tcga_brca_mirna/BRCASubtypeSel.csv.gz")
        return table.iloc[:, :-2].to_numpy(), table.iloc[:, -2:]
    paths = [folder / table for table in _TABLES[cohort]]
    counts = pd.concat([pd.read_csv(path, sep="\t", index_col=0) for path in paths], axis=1)
    sheet = pd.concat([pd.read_csv(path.with_name("samples.csv"), index_col=0) for path in paths])
    return np.ascontiguousarray(counts.to_numpy().T), sheet.loc[counts.columns]
