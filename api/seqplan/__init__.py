"""How many samples, how many reads and which classifier an RNA-seq study needs.

>>> from seqplan import Client
>>> Client().submit("quickstart").wait().summary()
"""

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
