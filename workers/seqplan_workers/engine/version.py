"""Which code made a result."""

from functools import cache
from importlib.metadata import version

from seqplan_workers.estimators import plug_in_versions

# Raise it whenever any result would change. Golden hashes in the tests guard it.
SCIENCE_VERSION = 3

_LIBRARIES = ("seqplan", "numpy", "scipy", "numba", "scikit-learn")


@cache
def versions() -> dict[str, str]:
    """What a job records, and its report prints."""
    libraries = {name: version(name) for name in _LIBRARIES}
    return libraries | plug_in_versions() | {"science": str(SCIENCE_VERSION)}


def fingerprint() -> str:
    """What a worker must share with the service for its results to be the service's own."""
    return ", ".join(f"{name} {number}" for name, number in versions().items())
