"""GSEA's and GenePattern's class files: the numbers of samples and classes, names, and labels."""

import re

from seqplan_service.datasets.text.delimited import Delimited

_START = re.compile(rb"\s*\d+[ \t]+\d+[ \t]+1\s*\n\s*#")


def as_sheet(text: Delimited) -> Delimited | None:
    """Return the bare list of labels that the file stands for."""
    if not _START.match(text.data):
        return None
    _, second, *rest = filter(str.strip, text.decode(text.data, 1).splitlines())
    names, labels = second.strip().removeprefix("#").split(), " ".join(rest).split()
    spellings = {name.casefold(): name for name in names}
    labels = [own if own in names else spellings.get(own.casefold(), own) for own in labels]
    codes = list(dict.fromkeys(labels))
    if not set(codes) <= set(names):
        # GSEA names the codes in the order in which they appear, and GenePattern by their number.
        is_unclear = all(map(str.isdecimal, codes)) and codes != sorted(codes, key=float)
        if is_unclear or len(codes) != len(names):
            message = (
                "it is unclear which label of this CLS file is which class. "
                "Write the classes' names in place of the labels."
            )
            raise text.refusal(3, message)
        labels = [names[codes.index(label)] for label in labels]
    return text.with_rows([label] for label in labels)
