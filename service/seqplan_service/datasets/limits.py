"""How large an upload may be."""

from seqplan_service.datasets.refusal import refusal

MAX_BYTES = 1_000_000_000  # all files together, after decompression
MAX_SHEET_BYTES = 20_000_000
MAX_SHEET_COLUMNS = 1_000
MAX_FILES = 5_000
MAX_SAMPLES = 20_000
MAX_GENES = 1_000_000
MAX_CELLS = 200_000_000


class Allowance:
    """The bytes that an upload may still unpack to."""

    def __init__(self, field: str, limit: int) -> None:
        self.field = field
        self.limit = limit
        self.left = limit

    def check(self, name: str, size: int) -> None:
        if size > self.left:
            message = (
                f"{name} is too large: the size limit is {self.limit / 1e6:,g} MB, "
                "counted after decompression"
            )
            raise refusal(self.field, message)

    def spend(self, name: str, size: int) -> None:
        self.check(name, size)
        self.left -= size


def check_cells(name: str, rows: int, columns: int, field: str = "counts") -> None:
    """Refuse a table that is too large whichever way round it is, before it is held."""
    if max(rows, columns) > MAX_GENES + 100 or rows * columns > MAX_CELLS:
        message = (
            f"{name} is too large, with {rows:,} rows and {columns:,} columns: the limits are "
            f"{MAX_GENES:,} genes and {MAX_CELLS:,} counts"
        )
        raise refusal(field, message)
