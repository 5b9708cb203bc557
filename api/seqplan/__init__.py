"""How many samples, how many reads and which classifier an RNA-seq study needs.

>>> from seqplan import Client
>>> Client().submit("quickstart").wait().summary()
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from seqplan.client.client import Client
    from seqplan.client.dataset import Dataset
    from seqplan.client.errors import (
        AuthenticationError,
        ConflictError,
        ForbiddenError,
        InputError,
        JobFailedError,
        NotFoundError,
        OverLimitError,
        SeqplanError,
        ServerError,
        UnreachableError,
    )
    from seqplan.client.job import Job
    from seqplan.client.model import Model, Predictions

__all__ = [
    "AuthenticationError",
    "Client",
    "ConflictError",
    "Dataset",
    "ForbiddenError",
    "InputError",
    "Job",
    "JobFailedError",
    "Model",
    "NotFoundError",
    "OverLimitError",
    "Predictions",
    "SeqplanError",
    "ServerError",
    "UnreachableError",
]

_HOMES = {
    "Client": "client",
    "Dataset": "dataset",
    "Job": "job",
    "Model": "model",
    "Predictions": "model",
}

if not TYPE_CHECKING:  # so that a type checker finds a misspelled name

    def __getattr__(name: str) -> object:
        """Load the client on first use, since the server's process has no need of it."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"seqplan.client.{_HOMES.get(name, 'errors')}"), name)

    def __dir__() -> list[str]:
        return [*globals(), *__all__]
