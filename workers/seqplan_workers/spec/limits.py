"""The stated limits on a spec and on the study that it describes."""

from seqplan_workers.errors import Problem, SpecError

MOST_SPEC_BYTES = 100_000
MOST_SPEC_VALUES = 20_000  # counted with aliases written out
DEEPEST_NESTING = 12

MOST_SCENARIOS = 5_000
MOST_PIPELINES = 500
MOST_PAIRS = 50_000  # scenarios × pipelines
MOST_REPLICATES = 1_000_000
MOST_FITS = 25_000_000  # scenarios × pipelines × replicates
MOST_RESULTS = 150_000_000  # fits × metrics
MOST_CONFUSION_COUNTS = 250_000_000  # fits × classes²


def check_size(
    scenarios: int, pipelines: int, replicates: int, metrics: int, classes: int = 2
) -> None:
    """Refuse a study that is past a limit, naming the field to cut."""
    pairs = scenarios * pipelines
    for field, size, limit, counted in [
        ("data", pairs, MOST_PAIRS, "scenarios × pipelines"),
        ("replicates", replicates, MOST_REPLICATES, "replicates"),
        ("replicates", pairs * replicates, MOST_FITS, "scenarios × pipelines × replicates"),
        ("metrics", pairs * replicates * metrics, MOST_RESULTS, "results over all metrics"),
        ("replicates", pairs * replicates * classes**2, MOST_CONFUSION_COUNTS, "confusion counts"),
    ]:
        if size > limit:
            raise too_many(field, size, limit, counted)


def too_many(field: str, size: int, limit: int, counted: str) -> SpecError:
    fix = "ask for fewer, or split the study into several"
    return SpecError(Problem(field, f"makes {size:,} {counted}, and the limit is {limit:,}; {fix}"))
