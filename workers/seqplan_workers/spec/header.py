"""The fields of a spec that hold for the whole study."""

import secrets
from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from seqplan_workers.settings import Settings
from seqplan_workers.spec.limits import MOST_REPLICATES


class Header(Settings):
    """The study as a whole."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: str = Field("untitled study", min_length=1, max_length=200)
    """A title for the job and its report."""
    seed: int = Field(default_factory=lambda: secrets.randbelow(10**9), ge=0, le=2**63 - 1)
    """The same seed gives the same results. A missing one is drawn and recorded."""
    replicates: int = Field(1000, ge=1, le=MOST_REPLICATES)
    """How many times each scenario is drawn and analysed; with precision, the most."""
    precision: float | None = Field(None, gt=0, lt=1)
    """Stop a scenario once its first metric's standard error is this small for every pipeline."""
    supporting_share: float | None = Field(None, gt=0, le=1)
    """In a job that tests a whole dataset, the share of the replicates that its smaller studies,
    lower depths and shuffled labels get. It leaves them at least 50. Left out, they get all."""
    keep_counts: Annotated[int, Field(ge=0, le=MOST_REPLICATES)] | Literal["all"] | None = None
    """How many replicates' count matrices to store per scenario, or all. Others are redrawn."""
