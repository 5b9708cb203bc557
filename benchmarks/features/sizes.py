"""The inputs that every feature is timed on."""

from functools import lru_cache
from typing import NamedTuple

from seqplan_workers.evaluation import Evaluation
from seqplan_workers.models.base import DataModel, Draw, Inputs, Replicate
from seqplan_workers.models.transcriptome.model import Transcriptome
from seqplan_workers.samples import HeldSamples

CLASS_SHARE = 0.35


class Size(NamedTuple):
    name: str
    samples: int
    genes: int
    reads: float
    features: int
    tested: int  # new samples that a metric scores
    replicates: int  # of a job whose results are downloaded

    @property
    def cells(self) -> int:
        return self.samples * self.genes

    @property
    def shape(self) -> str:
        return f"{self.samples:,} × {self.genes:,}"

    @property
    def data(self) -> dict[str, float]:
        """The fields that all simulating models share."""
        return {"samples": self.samples, "reads": self.reads, "class_share": CLASS_SHARE}


SMALL = Size("small", 37, 700, 1e3, 5, 37, 37)
USUAL = Size("usual", 100, 12_000, 5e6, 20, 3000, 1000)
# Both have ten times the usual counts, so a cost that swells along either side shows.
LONG = Size("long", 1000, 12_000, 5e6, 20, 30_000, 10_000)
WIDE = Size("wide", 200, 60_000, 25e6, 200, 3000, 1000)
SIZES = (SMALL, USUAL, LONG, WIDE)


def draw(model: DataModel, inputs: Inputs | None = None) -> Draw:
    evaluation = Evaluation(**{"holdout": 0.2} if model.name == "resample" else {"test_samples": 2})
    return next(model.draw([model], evaluation, Replicate(1, 0.5), inputs or Inputs()))[1]


@lru_cache(len(SIZES))
def cohort(size: Size) -> HeldSamples:
    """Labelled counts with a real transcriptome's abundances."""
    drawn = draw(Transcriptome(genes=size.genes, case="strong", **size.data)).training
    return HeldSamples(drawn.values().copy(order="C"), drawn.labels)
