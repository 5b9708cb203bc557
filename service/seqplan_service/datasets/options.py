"""What a user can say about their files."""

from typing import ClassVar, Literal

from pydantic import Field

from seqplan_workers.dataset import MOST_CLASSES
from seqplan_workers.settings import Settings

Strand = Literal["auto", "unstranded", "forward", "reverse"]


class ReadOptions(Settings):
    """How to read and label a dataset. The first three can be changed after the upload."""

    # Whether a column that is unlike the others, in name and in values, may yet be a sample.
    expects_strangers: ClassVar[bool] = False

    label: str | None = None
    """The column, in the sheet or in the table itself, that holds each sample's class."""
    classes: list[str] | None = Field(None, min_length=2, max_length=MOST_CLASSES)
    """The classes to compare, if not all that the label has. Other samples are left out."""
    positive: str | None = None
    """Of two classes, the one that counts as class 1, for sensitivity and the like."""
    strand: Strand = "auto"
    """Which column of STAR's gene counts to take."""
    samples_in: Literal["auto", "columns", "rows"] = "auto"
    """Whether the table has a column or a row for each sample."""
    sample_column: str | None = None
    """The column of the sheet that names the samples. It is found by matching unless given."""
    ignore: list[str] = Field([], max_length=10_000)
    """Samples to leave out, or columns of the table that are not counts."""
    decimal: Literal["auto", "point", "comma"] = "auto"
    """The decimal mark, for tables in which a number such as 1,234 could mean two things."""


class NewSampleOptions(ReadOptions):
    """For samples to classify, among which one of another tissue is to be flagged, not lost."""

    expects_strangers = True
