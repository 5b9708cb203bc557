"""A transform as the engine uses it, with work shared between scenarios where it can be."""

from seqplan_workers.errors import FitError
from seqplan_workers.samples import Pool, Samples, TransformedSamples
from seqplan_workers.transforms.base import FrozenTransform, Transform

_MOST_SHARED_CELLS = 2**24  # 134 MB


class FittedTransform:
    """A transform of one training set.

    A transform that takes each sample by itself is applied once to the pool that several
    scenarios draw their samples from. That gives the same values, and tells the fit nothing.
    """

    def __init__(self, transform: Transform, counts: Samples) -> None:
        self._transform, self._counts = transform, counts
        self._frozen: FrozenTransform | None = None
        self.training = self.from_pool(counts) or TransformedSamples(self.frozen.training, counts)

    @property
    def frozen(self) -> FrozenTransform:
        if self._frozen is None:
            self._frozen = self._transform.fit(self._counts.held.values())
        return self._frozen

    @property
    def fallbacks(self) -> tuple[str, ...]:
        return self._frozen.fallbacks if self._frozen else ()

    def from_pool(self, counts: Samples) -> Samples | None:
        """Return these samples transformed, if their pool can supply that."""
        pooled = counts.pooled() if self._transform.takes_samples_singly else None
        if pooled is None or pooled[0].matrix.size > _MOST_SHARED_CELLS:
            return None
        pool, members = pooled
        if self._transform not in pool.transformed:
            pool.transformed[self._transform] = self._whole(pool)
        values = pool.transformed[self._transform]
        return None if values is None else TransformedSamples(values, counts, members)

    def _whole(self, pool: Pool) -> Pool | None:
        try:
            fitted = self._transform.fit(pool.matrix)
        except FitError:
            return None
        # A fallback borrows from the other samples, which must be the training ones alone.
        return None if fitted.fallbacks else Pool(fitted.training)
