"""Running a study in this process."""

from seqplan_workers.engine.bundle import Bundle, run_bundle


def run_study(study, replicates, inputs=None, pipelines=None):
    """Run every scenario. `replicates` is a range, or how many from the first."""
    numbers = replicates if isinstance(replicates, range) else range(replicates)
    return run_bundle(Bundle.of(study, range(len(study.scenarios)), numbers, pipelines), inputs)
