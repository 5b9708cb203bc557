"""The names of the store's groups."""

import hashlib

JOBS, DATASETS = "jobs", "datasets"


def job_path(job_id: str) -> str:
    return f"{JOBS}/{job_id}"


def dataset_path(dataset_id: str) -> str:
    return f"{DATASETS}/{dataset_id}"


def counts_path(scenario: int, replicate: int) -> str:
    """Name a count matrix's group, under its job's."""
    return f"counts/{scenario}/{replicate}"


def prepared_path(preparation: str) -> str:
    """Name a prepared model's group, under its job's."""
    return f"prepared/{hashlib.sha256(preparation.encode()).hexdigest()[:16]}"
