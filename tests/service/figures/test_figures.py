import io
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from pypdf import PdfReader

from seqplan_service.render import figures
from seqplan_service.tables.by_name import TABLES
from support.specs import preset, ragged, simulated
from tests.service.figures.layout import chart, collisions

MODEL = {"model": "gaussian-poisson"}
GRIDS = {
    "one scenario": lambda: simulated(),
    "one replicate of one pipeline": lambda: simulated(1, analysis={"classifier": "lda"}),
    "running": ragged,
    "two conditions": lambda: simulated(5, {"correlation": [0, 0.5], "noise": [0.01, 0.1, 1]}),
    "close depths": lambda: simulated(5, {"reads": ["latent", "20M", "21M", "1M-41M", "25M"]}),
    "many sizes and pipelines": lambda: simulated(
        5,
        {"samples": list(range(20, 220, 10)), "reads": ["1M", "2M", "5M", "10M", "1G"]},
        {
            "features": [2, 5, 10, 20, 50],
            "transform": ["none", "tmm"],
            "classifier": ["lda", "svm"],
        },
    ),
    "a fixed budget": lambda: simulated(
        5, [{**MODEL, "samples": n, "reads": 600_000_000 // n} for n in (30, 60, 120)]
    ),
    "settings that vary together": lambda: simulated(
        5,
        [
            {**MODEL, "samples": [20, 40], "mean1": gap, "sd1": sd, "global_markers": markers}
            for gap, sd, markers in ((0.5, 0.9, 5), (1, 0.6, 10), (2, 0.6, 20))
        ],
    ),
}


@pytest.mark.parametrize("grid", GRIDS)
def test_any_grid_has_figures_whose_labels_do_not_collide(grid):
    results = GRIDS[grid]()
    assert {"pipelines", "densities"} <= set(figures.available(results))
    for name in figures.available(results):
        built = chart(results, name)
        assert 1 <= len(built.panels) <= 12
        assert all(panel.series for panel in built.panels)
        assert collisions(built) == [], name


def test_the_density_panels_of_ghaffari_are_the_papers():
    results = preset("ghaffari-2013")
    results.study = results.study.model_copy(update={"name": "any other name"})
    table = TABLES["densities"](results)
    assert {"densities-lda", "densities-knn"} < set(figures.available(results))
    svm = chart(results, "densities-svm")
    assert svm.note == "Held at correlation 0.8 and noise 0.05."
    assert [panel.title for panel in svm.panels] == [
        f"{depth} reads · SVM, {selection}"
        for depth in ("1K–50K", "250K–300K", "25M", "50M")
        for selection in ("true markers", "t-test")
    ]
    curves = {series.label: series for series in svm.panels[5].series}
    assert len(curves) == 6
    for source, reads in (("latent", "latent"), ("SAGE", "sage"), ("RNA-seq", "25M-25.05M")):
        rows = table[table["reads"] == reads].query(
            "samples == 60 and correlation == 0.8 and noise != 0.1 "
            "and classifier == 'svm' and selection == 't-test'"
        )
        curve = curves[f"{source}, 60 samples"]
        np.testing.assert_allclose(curve.y, np.interp(curve.x, rows["x"], rows["density"]))
    assert collisions(svm) == []


def test_pramana_has_the_papers_four_figures_averaged_over_the_other_axes():
    results = preset("pramana-2022", 4)
    summary = TABLES["summary"](results).query("metric == 'accuracy'")
    ranks = TABLES["ranks"](results)
    for name, table, value, x, by in [
        ("samples", summary, "mean", "samples", "dispersion"),
        ("genes-by-de-fraction", summary, "mean", "genes", "de_fraction"),
        ("ranks-by-dispersion", ranks, "mean_rank", "samples", "dispersion"),
        ("ranks-by-de-fraction", ranks, "mean_rank", "samples", "de_fraction"),
    ]:
        built = chart(results, name)
        drawn = [[series.y for series in panel.series] for panel in built.panels]
        expected = table.groupby([by, "pipeline", x])[value].mean()
        np.testing.assert_allclose(np.ravel(drawn), expected)
        assert built.note.startswith("Averaged over")
        assert collisions(built) == []


def test_curves_show_the_summary_and_keep_latent_apart():
    results = simulated(9, {"samples": [20, 40], "reads": ["1M", "latent", "10K"]})
    rows = TABLES["summary"](results).query("samples == 40 and classifier == 'lda'")
    means = rows.set_index("reads")["mean"]
    counts, latent = (s for s in chart(results, "reads").panels[1].series if s.label == "LDA")
    assert list(counts.x) == [1e4, 1e6]
    assert [*counts.y, *latent.y] == list(means[["10K", "1M", "latent"]])


def test_a_grid_without_curves_still_shows_every_scenario():
    results = GRIDS["a fixed budget"]()
    drawn = np.concatenate([s.y for s in chart(results, "samples").panels[0].series])
    assert sorted(drawn) == sorted(TABLES["summary"](results)["mean"])


def test_every_format_and_any_thread_give_the_same_figure():
    results = simulated()
    with ThreadPoolExecutor(3) as pool:
        drawn = set(pool.map(lambda _: figures.render(replace(results), "ranks", "svg"), range(3)))
    assert len(drawn) == 1
    assert "SVM" in "".join(ElementTree.fromstring(drawn.pop()).itertext())
    assert figures.render(results, "ranks", "png").startswith(b"\x89PNG")
    (page,) = PdfReader(io.BytesIO(figures.render(results, "ranks", "pdf"))).pages
    assert "SVM" in page.extract_text()
    assert not page.images


def test_an_empty_job_has_no_figure():
    assert figures.available(simulated(0)) == {}
    with pytest.raises(KeyError):
        figures.render(simulated(0), "densities", "svg")
