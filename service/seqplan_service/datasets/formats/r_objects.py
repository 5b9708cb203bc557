"""The objects in an R data file, as rdata parses them. Only the parts that are asked for are read.

rdata's own conversion takes everything, and fails on the functions inside a DESeqDataSet.
"""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np

from seqplan_service.datasets.limits import MAX_CELLS, MAX_GENES, check_cells
from seqplan_workers.arrays import Array

_LATIN_1 = 1 << 2  # among a string's flags
_DEEPEST_LIST = 2


def parse(name: str, data: bytes) -> "RObject":
    from rdata.parser import DEFAULT_ALTREP_MAP, parse_data

    def bounded(expand: Any, state: Any) -> Any:
        """1:n is stored as its two ends, however long it is."""
        check_cells(name, int(state.value[0]), MAX_CELLS // MAX_GENES)
        return expand(state)

    expansions = {
        kind: partial(bounded, expand) if kind.startswith(b"compact") else expand
        for kind, expand in DEFAULT_ALTREP_MAP.items()
    }
    extension = ".rda" if data.startswith(b"RD") else ".rds"
    return RObject(parse_data(data, altrep_constructor_dict=expansions, extension=extension).object)


class RObject:
    def __init__(self, parsed: Any) -> None:
        while parsed.referenced_object is not None:
            parsed = parsed.referenced_object
        self._parsed, self._value, self.kind = parsed, parsed.value, parsed.info.type.name

    @cached_property
    def attributes(self) -> dict[str, "RObject"]:
        """An S4 object's slots are attributes too."""
        return RObject(self._parsed.attributes).members if self._parsed.attributes else {}

    @cached_property
    def members(self) -> dict[str, "RObject"]:
        """What a list, data frame, workspace or environment holds, by name."""
        if self.kind == "VEC":
            names = self.attributes["names"].texts() if "names" in self.attributes else []
            names += [""] * (len(self._value) - len(names))
            return {
                name or str(place): item
                for place, (name, item) in enumerate(zip(names, self.items(), strict=True), start=1)
            }
        if self.kind == "ENV":
            chains = [RObject(self._value.frame), *RObject(self._value.hash_table).items()]
            return {name: item for chain in chains for name, item in chain.members.items()}
        members, link = {}, self
        while link.kind == "LIST":
            members[_text(RObject(link._parsed.tag)._value)] = RObject(link._value[0])
            link = RObject(link._value[1])
        return members

    def items(self) -> list["RObject"]:
        return list(map(RObject, self._value)) if self.kind == "VEC" else []

    @property
    def classes(self) -> list[str]:
        return self.attributes["class"].texts() if "class" in self.attributes else []

    @property
    def is_vector(self) -> bool:
        return self.kind in ("INT", "REAL", "LGL", "STR") and "dim" not in self.attributes

    @property
    def is_numbers(self) -> bool:
        return self.kind in ("INT", "REAL") and "levels" not in self.attributes

    @property
    def is_matrix(self) -> bool:
        if self.is_numbers and "dim" in self.attributes:
            return len(self.attributes["dim"].numbers()) == 2
        return self.classes[:1] in (["dgCMatrix"], ["dgTMatrix"], ["dgeMatrix"])

    @property
    def is_text_matrix(self) -> bool:
        """What as.matrix(), t() and cbind() make of counts beside a column of names."""
        dimensions = self.attributes["dim"].numbers() if "dim" in self.attributes else ()
        return self.kind == "STR" and len(dimensions) == 2

    @property
    def shape(self) -> tuple[int, int]:
        rows, columns = (self.attributes.get("dim") or self.attributes["Dim"]).numbers().tolist()
        return rows, columns

    def numbers(self) -> Array:
        """NA is NaN."""
        if np.ma.is_masked(self._value):
            return self._value.astype(np.float64).filled(np.nan)
        return np.asarray(self._value)

    def matrix(self) -> Array:
        """Return the matrix turned, as R keeps it column by column."""
        rows, columns = self.shape
        if self.is_numbers:
            return self.numbers().reshape(columns, rows)
        if self.classes[0] == "dgeMatrix":
            return self.attributes["x"].numbers().reshape(columns, rows)
        from scipy.sparse import coo_array, csr_array

        if self.classes[0] == "dgTMatrix":  # as readMM() gives it
            values, *places = (self.attributes[slot].numbers() for slot in "xji")
            return coo_array((values, tuple(places)), (columns, rows)).toarray()
        sparse = csr_array(tuple(self.attributes[s].numbers() for s in "xip"), (columns, rows))
        sparse.check_format(full_check=True)
        return sparse.toarray()

    def dimnames(self) -> list[list[str]]:
        names = self.attributes.get("dimnames") or self.attributes.get("Dimnames")
        return [side.texts() for side in names.items()] if names else [[], []]

    def texts(self) -> list[str]:
        """A vector as R would print it, but with nothing for NA. Anything else has no texts."""
        if self.kind == "STR":
            return list(map(_text, self._value))
        if self.kind not in ("INT", "REAL", "LGL"):
            return []
        levels = ["FALSE", "TRUE"] if self.kind == "LGL" else None
        if "levels" in self.attributes:
            levels = ["", *self.attributes["levels"].texts()]
        return [
            "" if np.isnan(value) else levels[int(value)] if levels else f"{value:.15g}"
            for value in self.numbers().tolist()
        ]

    def walk(self, name: str = "", depth: int = 0) -> Iterator[tuple[str, "RObject"]]:
        """Yield the object, or what it holds if it is a workspace or a plain list."""
        if self.kind in ("LIST", "VEC") and not self.classes and depth <= _DEEPEST_LIST:
            for own, member in self.members.items():
                yield from member.walk(f"{name}${own}" if name else own, depth + 1)
        else:
            yield name, self


def _text(string: Any) -> str:
    return (string.value or b"").decode("latin-1" if string.info.gp & _LATIN_1 else "utf-8")
