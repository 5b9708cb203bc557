"""What is known of a table before its rows are read."""

from dataclasses import dataclass
from functools import cached_property

from seqplan_service.datasets.options import ReadOptions
from seqplan_service.datasets.sheets.sheet import Sheet
from seqplan_service.datasets.table.head import Head, read_head
from seqplan_service.datasets.text.delimited import Delimited
from seqplan_service.datasets.vocabulary import plain


@dataclass(frozen=True)
class Preview:
    """The top of a table, and what the user gave with it."""

    text: Delimited
    sheet: Sheet | None
    options: ReadOptions

    @cached_property
    def head(self) -> Head:
        return read_head(self.text, self.sheet)

    @cached_property
    def names(self) -> list[str]:
        """Each column's heading, which is empty where the table has no header."""
        return self.head.names or [""] * len(self.head.numeric)

    @cached_property
    def plain_names(self) -> list[str]:
        return list(map(plain, self.names))


@dataclass(frozen=True)
class Layout:
    """What each column is, by its position in the file."""

    format: str
    names: list[str]  # of every column
    key: int | None  # the column that names the rows, if any
    counts: list[int]
    one_sample: bool = False  # the file's name is the sample's
    samples_in_rows: bool = False

    @property
    def others(self) -> list[int]:
        return sorted(set(range(len(self.names))) - {self.key, *self.counts})
