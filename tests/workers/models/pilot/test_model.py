"""The pilot model as a job uses it."""

from itertools import islice
from types import SimpleNamespace

import numpy as np
import pytest

from seqplan_workers.errors import SpecError
from seqplan_workers.evaluation import Evaluation
from seqplan_workers.models.base import Inputs, Replicate
from seqplan_workers.models.chance import SIGNAL_LEVEL, Signal
from seqplan_workers.models.pilot import simulation
from seqplan_workers.models.pilot.model import Pilot
from seqplan_workers.models.pilot.real_curves import height
from seqplan_workers.models.resample.cohort import cohort_of
from support.forecasts import Forecast, draw_rows, resampled_confusions, resampled_errors
from support.tasks import TASKS
from support.truths import Family, as_dataset, placed, simulated, subset

FRESH = Evaluation(test_samples=30)


def task(name):
    return next(task for task in TASKS if str(task) == name)


def inputs_of(dataset, **settings):
    model = Pilot(dataset="d", **settings)
    return Inputs(prepared={model.preparation(): model.prepare(dataset, 1)})


def draws(inputs, *settings, key=5):
    family = [Pilot(dataset="d", **each) for each in settings]
    drawn = dict(Pilot.draw(family, FRESH, Replicate.of(key, 0), inputs))
    return [drawn[place] for place in sorted(drawn)]


def usual_pilot(seed):
    return simulated(Family(20, 1.5, hidden_share=0.3), seed, samples=40, genes=400, reads=20_000)


@pytest.fixture(scope="module")
def pilot():
    return usual_pilot(1)


@pytest.fixture(scope="module")
def inputs(pilot):
    return inputs_of(pilot)


def test_a_scenario_is_the_same_alone_and_in_a_family(inputs):
    small = {"samples": 20, "reads": "50K", "class_share": 0.3}
    (alone,) = draws(inputs, small)
    _, together, _ = draws(inputs, {"samples": 90, "reads": "50K"}, small, {"reads": "1M"})
    assert together.training.labels.sum() == 6
    np.testing.assert_array_equal(alone.training.values(), together.training.values())
    np.testing.assert_array_equal(alone.test.values(), together.test.values())


def test_any_rows_and_genes_are_the_same_held_or_not(inputs, monkeypatch):
    whole = draws(inputs, {"samples": 30})[0].training.values()
    monkeypatch.setattr(simulation, "_MOST_HELD_CELLS", 0)
    genes = np.array([3, 50, 51])
    part = draws(inputs, {"samples": 30})[0].training.values(genes, slice(7, 19))
    np.testing.assert_array_equal(part, whole[7:19, genes])


def test_sizes_and_depths_share_their_samples(inputs):
    settings = [(20, "1M"), (60, "1M"), (60, "100M")]
    family = [{"samples": samples, "reads": reads} for samples, reads in settings]
    small, large, deep = (draw.training.values() for draw in draws(inputs, *family))
    np.testing.assert_array_equal(small, large[:20])
    np.testing.assert_allclose(deep / 100, large, rtol=0.02, atol=400)


@pytest.mark.parametrize("spread", [0, 0.8])
def test_libraries_have_the_stated_mean_and_spread(inputs, spread, any_seed):
    (draw,) = draws(
        inputs, {"samples": 1000, "reads": "1M", "library_spread": spread}, key=any_seed
    )
    sizes = draw.training.values().sum(axis=1)
    assert sizes.mean() == pytest.approx(1e6, rel=0.07)
    assert np.log(sizes).std() == pytest.approx(spread, abs=0.05)


def test_simulated_counts_look_like_the_pilot(any_seed):
    (prepared,) = inputs_of(usual_pilot(any_seed)).prepared.values()
    seen, made = prepared["check_mean"]
    assert np.corrcoef(seen, made)[0, 1] > 0.99
    seen, made = prepared["check_variance"]
    assert np.median(made / seen) == pytest.approx(1, abs=0.15)
    assert np.ptp(prepared["check_zeros"].mean(axis=1)) < 0.02
    seen, made = prepared["check_correlation"].std(axis=1)
    assert made == pytest.approx(seen, rel=0.2)


def test_the_simulated_error_at_the_pilots_size_is_near_its_own(any_seed, any_seeds):
    # One fit's check rests on 16 studies, whose noise alone is about a point.
    pilot = usual_pilot(any_seed)
    errors = [Pilot(dataset="d").prepare(pilot, s)["check_error"][:, 0] for s in any_seeds(3)]
    assert np.ptp(np.mean(errors, axis=0)) < 0.07


def pilots_with_a_signal(cohort, random):
    """Of 40 samples. Only those that pass the test against chance are given advice."""
    pilots = (subset(cohort, draw_rows(cohort, 40, random)) for _ in range(60))
    return (p for p in pilots if Signal.of(p.counts, cohort_of(p.facts)).p <= SIGNAL_LEVEL)


def steep_curve(seed):
    """A cohort's errors with 40 and 200 samples, and three pilots' forecasts of the second."""
    random = np.random.default_rng(seed)
    cohort = simulated(Family(25, 0.6, heavy_tails=True), seed, samples=800, genes=600)
    now, later = (resampled_errors(cohort, size, 20, random)[:, 0].mean() for size in (40, 200))
    pilots = islice(pilots_with_a_signal(cohort, random), 3)
    return [(now, later, *Forecast(p, {"samples": 200}, seed, 30).summary()) for p in pilots]


def test_a_steep_learning_curve_is_foreseen(any_seeds):
    # Pilots of one cohort share its luck, so there are five cohorts.
    now, later, mean, low, high = np.concatenate(list(map(steep_curve, any_seeds(5)))).T
    assert np.min(now - later) > 0.07
    assert np.abs(mean - later).mean() < np.mean(now - later) / 2
    assert np.sum((low <= later) & (later <= high)) >= 10


def test_no_quantile_of_the_forecast_worsens_with_size(any_seed):
    pilot = simulated(Family(40, 2.5, hidden_share=0.6), any_seed, samples=24, genes=100)
    sizes = [12, 24, 48, 120, 320]
    forecast = Forecast(pilot, {"samples": sizes}, 1, replicates=100)
    quantiles = [np.quantile(forecast.possible(s, 0), [0.5, 0.8, 0.9]) for s in range(len(sizes))]
    assert np.diff(quantiles, axis=0).max() < 0.005  # the noise of 100 replicates
    assert quantiles[-1][1] < quantiles[1][1]


def test_a_flawless_pilot_promises_no_certainty(any_seeds):
    pilots = {s: simulated(Family(50, 8), s, samples=24, genes=100) for s in any_seeds(3)}
    _, low, high = np.transpose([Forecast(p, {}, s).summary() for s, p in pilots.items()])
    assert np.all(low + 0.01 < high)
    assert high.mean() < 0.14  # the upper end of Wilson's interval for none wrong in 24


def test_the_worlds_follow_the_curves_that_they_are_given(any_seeds):
    # Each row is a curve's errors: on all genes, on ten, and on all genes from 24 samples.
    wanted = np.linspace([0.1, 0.13, 0.2], [0.3, 0.32, 0.39], 1000)
    curves = SimpleNamespace(
        pair_heights=lambda *_: height(wanted)[:, :1, None] * (1 - np.eye(2)),
        through=lambda *_: height(wanted),
    )
    sizes = {"samples": [24, 160]}
    values = [Forecast(usual_pilot(s), sizes, s, 100, curves).values for s in any_seeds(3)]
    errors = np.mean(values, axis=(0, 1))
    assert errors[[1, 1, 0], [0, 2, 0]] == pytest.approx(wanted.mean(axis=0), abs=0.025)


def test_lucky_pilots_of_a_hard_real_cohort_are_not_taken_at_their_word(shared_data):
    cohort, random = task("glioma: grade").dataset(shared_data), np.random.default_rng(0)
    lucky = pilots_with_a_signal(cohort, random)
    forecasts = [Forecast(p, {"samples": 120}, 1, 30).summary()[0] for p in islice(lucky, 4)]
    assert np.mean(forecasts) > 0.24  # the cohort's own error is 0.34


def test_wrong_labels_set_a_floor_that_no_size_removes():
    pilot = simulated(Family(30, 3, mislabelled=0.15), 3, samples=120, genes=200)
    wrong = np.mean(pilot.facts.labels != (np.arange(120) % 2 == 1))
    mean, _, _ = Forecast(pilot, {"samples": 600}, 3).summary()
    assert mean == pytest.approx(wrong, abs=0.05)


def errors_by_depth(seed):
    """A shallow pilot's forecasts for its own depth and the cohort's, and the latter's truth."""
    random = np.random.default_rng(seed)
    cohort = simulated(Family(40, 1), seed, samples=500, genes=300, reads=300_000)
    rows = draw_rows(cohort, 80, random)
    pilot = subset(cohort, rows, random.binomial(cohort.counts[rows], 0.003))
    shallow, deep = Forecast(pilot, {"reads": [900, 300_000]}, seed).values[..., 0].mean(axis=0)
    return shallow, deep, resampled_errors(cohort, 80, 20, random)[:, 0].mean()


def test_depth_is_forecast_from_a_shallow_pilot(any_seeds):
    shallow, deep, real = np.transpose([errors_by_depth(seed) for seed in any_seeds(3)])
    assert np.abs(deep - real).mean() < 0.05
    assert shallow.mean() > deep.mean() + 0.05


def test_without_signal_the_forecast_is_near_chance():
    pilots = [simulated(Family(0, 0, hidden_share=0.3), s, samples=30, genes=200) for s in range(5)]
    assert np.mean([Forecast(p, {"samples": 100}, 5).summary()[0] for p in pilots]) > 0.42


@pytest.mark.parametrize(
    ("donors", "expected"),
    [(np.arange(40) // 2, 30), (np.arange(40) // 8 * 2 + np.arange(40) % 2, 16)],
    ids=["paired", "four of one class"],
)
def test_studies_have_donors_like_the_pilots(pilot, donors, expected):
    dataset = as_dataset(pilot.counts, pilot.facts.labels, donor=donors)
    settings = {"group": "donor", "samples": 60}
    (draw,) = draws(inputs_of(dataset, group="donor"), settings)
    assert Pilot(dataset="d", **settings).shape(FRESH, dataset.facts).donors == expected
    assert len(set(draw.training.groups)) == expected


def test_a_study_of_three_classes_has_their_shares_and_whole_donors():
    three = placed(4 * np.eye(3), 8, 1, genes=60)
    dataset = as_dataset(
        three.counts, three.facts.labels, donor=np.r_[[0, 1, 2] * 8] + np.arange(24) // 6 * 3
    )
    settings = {"group": "donor", "samples": 40, "class_shares": [2, 1, 1]}
    (draw,) = draws(inputs_of(dataset, group="donor"), settings)
    assert np.bincount(draw.training.labels).tolist() == [20, 10, 10]
    assert np.bincount(draw.test.labels).tolist() == [10, 10, 10]
    assert len(set(draw.training.groups)) == 20
    assert len(set(zip(draw.training.groups, draw.training.labels, strict=True))) == 20
    assert Pilot(dataset="d", **settings).shape(FRESH, dataset.facts).donors == 20
    assert Pilot(dataset="d", **settings).sample_step(dataset.facts) == 6


def confusions(positions, seed):
    """True × called class: as forecast from 30 samples a class, and in real studies of 60."""
    cohort, random = placed(positions, 150, seed), np.random.default_rng(seed)
    pilot = subset(cohort, draw_rows(cohort, 30 * len(positions), random))
    size = 60 * len(positions)
    real = resampled_confusions(cohort, size, 5, random)[:, 0].mean(axis=0)
    forecast = Forecast(pilot, {"samples": size}, seed, 25).confusion[:, 0, 0].sum(axis=0)
    return forecast / forecast.sum(axis=1, keepdims=True), real


@pytest.mark.parametrize(
    "positions",
    [[[0, 0], [5, 0], [0, 5], [0, 5]], 2.2 * np.eye(6)],
    ids=["a hopeless pair", "all alike"],
)
def test_the_forecast_confuses_the_classes_that_a_real_study_would(positions):
    forecast, real = confusions(positions, 2)
    np.testing.assert_allclose(forecast, real, atol=0.15)
    assert forecast.diagonal().mean() == pytest.approx(real.diagonal().mean(), abs=0.07)


def test_a_class_between_two_others_is_forecast_to_be_the_worst(any_seeds):
    forecast, real = np.mean([confusions([[0], [8], [4]], s) for s in any_seeds(3)], axis=0)
    np.testing.assert_allclose(forecast, real, atol=0.15)
    assert forecast.diagonal().argmin() == real.diagonal().argmin() == 2
    assert forecast[0, 1] + forecast[1, 0] < 0.03


def test_class_that_is_batch_is_objected_to(pilot):
    dataset = as_dataset(pilot.counts, pilot.facts.labels, day=pilot.facts.labels)
    assert Pilot(dataset="d", batch="day").prepare(dataset, 1)["signal_p"] == 1


def awkward_pilots():
    random = np.random.default_rng(6)
    counts, labels = random.poisson(random.lognormal(3, 1, (12, 40))), np.arange(12) % 2
    on_off = counts * np.where(np.arange(40) < 5, labels[:, None] * 1000, 1)
    return {
        "three a class": (counts[:6], labels[:6], {}),
        "three pairs": (counts[:6], labels[:6], {"group": np.arange(6) // 2}),
        "batches of two": (counts[:6], labels[:6], {"batch": np.arange(6) // 2}),
        "unequal classes": (counts, np.arange(12) < 3, {}),
        "four classes of three": (counts, np.arange(12) % 4, {}),
        "three donors of four classes": (counts, np.arange(12) % 4, {"group": np.arange(12) // 4}),
        "four classes and two genes": (counts[:, :2], np.arange(12) % 4, {}),
        "four identical classes": (np.tile(counts[0], (12, 1)), np.arange(12) % 4, {}),
        "a class that links two batches": (
            counts,
            [0, 1] * 3 + [1, 2] * 3,
            {"batch": np.arange(12) // 6},
        ),
        "two genes": (counts[:, :2], labels, {}),
        "identical samples": (np.tile(counts[0], (12, 1)), labels, {}),
        "two samples repeated": (counts[labels], labels, {}),
        "on and off": (on_off, labels, {}),
        "fractional": (counts * 0.37, labels, {}),
        "billions": (counts * 10**7, labels, {}),
        "a library of one read": (np.vstack([counts[:-1], np.arange(40) == 0]), labels, {}),
    }


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", awkward_pilots())
def test_awkward_pilots_give_finite_counts(name):
    counts, labels, columns = awkward_pilots()[name]
    settings = {column: column for column in columns}
    inputs = inputs_of(as_dataset(counts, labels, **columns), **settings)
    (prepared,) = inputs.prepared.values()
    assert all(np.isfinite(array).all() for array in prepared.values())
    (draw,) = draws(inputs, {"samples": 20, "reads": "10K", "library_spread": 0, **settings})
    np.testing.assert_allclose(draw.training.values().sum(axis=1), 10_000, rtol=0.05)


def test_a_pilot_without_detected_genes_is_refused():
    with pytest.raises(SpecError, match="fewer than two genes"):
        inputs_of(as_dataset(np.eye(8, dtype=int), np.arange(8) % 2))


def test_the_cervical_signal_is_found(shared_data, any_seed):
    prepared = Pilot(dataset="d").prepare(task("cervix: tumour").dataset(shared_data), any_seed)
    assert prepared["signal_p"] <= 0.05
    assert np.ptp(prepared["check_error"][:, 0]) < 0.05
