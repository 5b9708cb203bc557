"""GEO's series matrix: a column for each sample, and its characteristics as `name: value`."""

from collections import Counter

from seqplan_service.datasets.text.delimited import Delimited

_SAMPLE_LINE = "!Sample_"
_TABLE = b"!series_matrix_table_begin"


def as_sheet(text: Delimited) -> Delimited | None:
    """Return the sheet with a row for each sample."""
    if b"!Sample_geo_accession" not in text.data:
        return None
    columns: dict[str, dict[int, str]] = {}
    seen: Counter[str] = Counter()
    for _, (heading, *cells) in text.records(text.data.partition(_TABLE)[0], 1):
        if not heading.startswith(_SAMPLE_LINE):
            continue
        heading = heading.removeprefix(_SAMPLE_LINE)
        seen[heading] += 1
        for sample, cell in enumerate(cells):
            name, colon, value = cell.partition(":")
            # A sample that lacks one characteristic has its next on that line.
            if not (colon and heading.startswith("characteristics")):
                name, value = heading + (f" ({seen[heading]})" if seen[heading] > 1 else ""), cell
            if cell:
                columns.setdefault(name.strip(), {})[sample] = value.strip()
    samples = sorted(columns.get("geo_accession", {}))
    rows = ([column.get(sample, "") for column in columns.values()] for sample in samples)
    return text.with_rows([list(columns), *rows])
