"""Small studies for the tests of tables, figures and the report."""

import io

import numpy as np
from pypdf import PdfReader

from seqplan_service.presets import presets
from seqplan_service.render import report
from seqplan_workers.dataset import Dataset, DatasetFacts
from seqplan_workers.outcomes import Status
from seqplan_workers.spec.text import read_spec
from support.held import made_up, study_of

AWKWARD = ["<script>", "=1+1", "#import", "$x$", "\"a\" 'b'", "αβγ", "肿瘤"]


def simulated(replicates=40, data=None, analysis=None, **header):
    document = {
        "seed": 1,
        "replicates": max(replicates, 1),
        "data": data if isinstance(data, list) else {"model": "gaussian-poisson", **(data or {})},
        "analysis": analysis or {"classifier": ["lda", "knn", "svm"]},
        "evaluation": {"test_samples": 200},
        **header,
    }
    return made_up(study_of(document), replicates, complete=replicates > 0)


def preset(name, replicates=20):
    return made_up(study_of(read_spec(presets()[name].text)), replicates)


def ragged(replicates=60):
    """A running job with gaps, failures, an undefined metric and a skipped pipeline."""
    results = simulated(
        replicates,
        {"samples": [20, 41], "reads": ["latent", "1M"], "class_share": 0.3},
        [{"classifier": ["lda", "knn", "svm"]}, {"transform": "log-cpm"}],
        metrics=["error", "auc", "ppv"],
    )
    status, rng = results.outcomes.status, np.random.default_rng(5)
    runs = status == Status.OK
    status[runs & (rng.random(status.shape) < [0, 0, 0.15])] = Status.UNDEFINED
    status[runs & (rng.random((*status.shape[:3], 1)) < 0.1)] = Status.FAILED
    status[rng.random(status.shape[:2]) < 0.2] = Status.PENDING
    status[:, 2] = Status.PENDING
    results.outcomes.values[status != Status.OK] = np.nan
    results.outcomes.recovered[status[..., 0] != Status.OK] = -1
    results.complete = False
    return results


def awkward_dataset(samples=(16, 12), genes=60):
    """Counts whose every name would break careless markup, with a batch that follows the label."""
    rng = np.random.default_rng(2)
    labels = np.repeat([False, True], samples)
    means = rng.uniform(50, 400, genes) * np.where(
        labels[:, None] & (np.arange(genes) < len(AWKWARD)), 3, 1
    )
    counts = rng.negative_binomial(8, 8 / (8 + means))
    batch = labels ^ (np.arange(len(labels)) % 7 == 0)
    facts = DatasetFacts(
        genes=genes,
        samples=[f"s{number}" for number in range(len(labels))],
        labels=labels.tolist(),
        classes=("正常 #import", "$x$ <script>"),
        library_sizes=counts.sum(axis=1).tolist(),
        columns={"=site α": ["*north*" if flag else "@south\\" for flag in batch]},
    )
    return Dataset(facts, AWKWARD + [f"g{n}" for n in range(genes - len(AWKWARD))], counts)


def pages(results):
    """The text of each page of the report, whose figures must be vectors."""
    reader = PdfReader(io.BytesIO(report.render(results)))
    assert not any(page.images for page in reader.pages)
    return [" ".join(page.extract_text().split()) for page in reader.pages]
