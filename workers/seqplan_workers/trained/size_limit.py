"""How large a model file may be. The client checks it too, so this loads nothing heavy."""

from seqplan_workers.errors import Problem, SpecError

MAX_BYTES = 100_000_000


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        message = f"the file is too large for a model: the size limit is {MAX_BYTES / 1e6:g} MB."
        raise SpecError(Problem("model", message))
