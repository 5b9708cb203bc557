"""Naming the samples of a table, and what their names say of them."""

import re
from collections import Counter
from dataclasses import replace

from seqplan_service.datasets import limits
from seqplan_service.datasets.count_table import CountTable
from seqplan_service.datasets.names import short_names
from seqplan_service.datasets.refusal import listed, refusal
from seqplan_service.datasets.vocabulary import ALIGNMENTS
from seqplan_workers.dataset import FEWEST_PER_CLASS

FROM_NAME = "from_name"
_TCGA_PATIENT = re.compile(r"TCGA[-._]\w\w[-._]\w{4}(?=[-._]\d\d)")
_REPLICATE = re.compile(
    r"[\W_]*((rep(licate)?|r)?[\W_]*\d+|(?<=[\W_])[a-z]|(?-i:(?<=[a-z])[A-Z]))$", re.IGNORECASE
)
_TIME = re.compile(r"(d|day|w|wk|week|t|tp)\d+|\d+(min|h|hr|d|w|wk|[dh]pi)", re.IGNORECASE)


def keep_samples(
    table: CountTable, files: set[str], unwanted: set[str]
) -> tuple[CountTable, list[str]]:
    """Name the samples, leave out those to ignore, and check what is left."""
    paths = [name for name in table.samples if name in files or ALIGNMENTS.search(name)]
    shortened = dict(zip(paths, short_names(paths), strict=True))
    names = [shortened.get(sample, sample) for sample in table.samples]
    if table.names_donors and len(set(names)) < len(names):
        note = "Names repeat, so they were taken as the column 'donor', and the rows were numbered."
        traits = {"donor": tcga_patients(names) or names} | table.traits
        table = replace(table, traits=traits, notes=[*table.notes, note])
        names = [f"row {row + 1}" for row in range(len(names))]
    if unknown := sorted(unwanted - {*names, *table.samples}):
        message = (
            f"there is no sample or column {listed(unknown)}. The samples are: {listed(names)}."
        )
        raise refusal("ignore", message)
    left_out = {
        row: name for row, name in enumerate(names) if {name, table.samples[row]} & unwanted
    }
    table = table.without_samples(left_out, f"Left out as asked: {listed(left_out.values())}.")
    names = [name for row, name in enumerate(names) if row not in left_out]
    if not names or not table.genes:
        raise refusal("counts", f"{table.source} has no {'genes' if names else 'samples'}")
    if len(names) > limits.MAX_SAMPLES:
        message = f"{table.source} has {len(names):,} samples; the limit is {limits.MAX_SAMPLES:,}"
        raise refusal("counts", message)
    if "" in names:
        raise refusal("counts", f"sample {names.index('') + 1} of {table.source} has no name")
    if repeated := [name for name, times in Counter(names).items() if times > 1]:
        message = (
            f"repeated sample in {table.source}: {listed(repeated)}. "
            "Add up the runs of one library, or give different samples different names."
        )
        raise refusal("counts", message)
    return table, names


def tcga_patients(names: list[str]) -> list[str] | None:
    barcodes = list(map(_TCGA_PATIENT.match, names))
    return [barcode[0] for barcode in barcodes if barcode] if all(barcodes) else None


def classes_in(names: list[str]) -> list[str] | None:
    """Return what is left of each name without its number, if that sorts them into classes."""
    words = [re.findall(r"[^\W\d_]+", name) for name in names]
    shared = set.intersection(*map(set, words))
    lasts = [re.split(r"[\W_]", name)[-1] for name in names]
    readings = (
        ["_".join(word for word in own if word not in shared) for own in words],  # S01_AD
        lasts if all(map(_TIME.fullmatch, lasts)) else [""],  # m1_D0
        [_REPLICATE.sub("", name) for name in names],  # Day0_1, WT_a, ctrlA
        [re.split(r"[\W_]", name)[0] for name in names],  # T1.148
    )
    for classes in readings:
        sizes = sorted(Counter(classes).values(), reverse=True)
        if all(classes) and 2 <= len(sizes) <= len(names) / 2 and sizes[1] >= FEWEST_PER_CLASS:
            return classes
    return None
