import re

import numpy as np
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from seqplan_service.render import figures, report
from seqplan_service.render.explorer.exploring import explored
from seqplan_service.tables.by_name import TABLES
from seqplan_workers.metrics import METRICS
from seqplan_workers.outcomes import Status
from support.specs import simulated

AXES = {
    "gaussian-poisson": {
        "reads": ["latent", "sage", "1K-50K", 25_000_000, "25M-25.05M"],
        "correlation": [0, 0.4, 0.8],
        "noise": [0, 0.1],
        "global_markers": [0, 1, 10],
    },
    "negative-binomial": {
        "reads": [None, "10K", "1M"],
        "genes": [50, 500],
        "de_fraction": [0, 0.05],
        "signal": [0, 1],
    },
    "transcriptome": {"case": ["weak", "strong"], "markers": [None, 5], "reads": ["1M", "9M"]},
}


def some(values):
    return st.lists(st.sampled_from(list(values)), min_size=1, max_size=3, unique=True)


def block(model):
    axes = {"samples": [12, 37, 1000], "class_share": [0.5, 0.3], **AXES[model]}
    optional = {name: some(values) for name, values in axes.items()}
    return st.fixed_dictionaries({"model": st.just(model)}, optional=optional)


@settings(max_examples=15, phases=[Phase.generate])
@given(
    data=st.lists(st.sampled_from(list(AXES)).flatmap(block), min_size=1, max_size=2),
    classifiers=some(["lda", "knn", "forest"]),
    metrics=some(METRICS),
    missing=st.sampled_from([0, 0.5, 0.95]),
    replicates=st.sampled_from([1, 4]),
)
def test_any_grid_at_any_stage_has_tables_figures_and_words(
    data, classifiers, metrics, missing, replicates
):
    results = simulated(replicates, data, {"classifier": classifiers}, metrics=metrics)
    status, rng = results.outcomes.status, np.random.default_rng(0)
    status[rng.random(status.shape[:3]) < missing / 2] = Status.FAILED
    status[rng.random(status.shape[:2]) < missing] = Status.PENDING
    results.outcomes.values[status != Status.OK] = np.nan
    results.outcomes.recovered[status[..., 0] != Status.OK] = -1
    for table in TABLES.values():
        assert table(results).columns.is_unique
    for plan in figures.figures(results).values():
        assert any(panel.series for panel in plan.build().panels), plan.name
    content = report.content(results)
    drawn = [block.pop("svg", "") for block in content["first_page"] + content["body"]]
    words = repr(content).replace("'partial': None", "") + "".join(drawn)
    if opening := explored(results, {}).evidence:
        choices = [(each.name, rng.choice(each.options)[0]) for each in opening.filters]
        for page in (opening, explored(results, dict(choices)).evidence):
            assert all(plot.lines for plot in page.plots)
            words += repr(page.model_dump(exclude_none=True))
    assert re.findall(r".{0,40}\b(?:nan|inf|None)\b", words) == []
