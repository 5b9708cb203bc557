"""Cohorts for the back-test: public ones, and simulated ones that the pilot model does not fit."""

from dataclasses import dataclass, replace

import numpy as np

from seqplan_workers.dataset import Dataset, DatasetFacts


@dataclass(frozen=True)
class Family:
    """Gamma-Poisson counts. A marker's effect is in SDs of its log expression."""

    markers: int
    effect: float
    heavy_tails: bool = False  # Student's t with 3 degrees of freedom instead of log-gamma
    subtypes: int = 1  # each shows only its own share of the markers
    case_spread: float = 1.0  # the SD of cases over that of controls
    block_correlation: float = 0.0  # within blocks of five genes, markers included
    hidden_share: float = 0.0  # of variance, from five skewed factors
    mislabelled: float = 0.0


FAMILIES = {
    "few strong genes": Family(6, 1.1),
    "plain to see": Family(15, 2.0, hidden_share=0.2),
    "many weak genes": Family(200, 0.5, hidden_share=0.2),
    "heavy tails": Family(30, 0.75, heavy_tails=True),
    "subtypes": Family(45, 1.9, subtypes=3),
    "unequal variances": Family(25, 1.2, case_spread=2, hidden_share=0.1),
    "correlated blocks": Family(40, 0.9, block_correlation=0.5),
    "wrong labels": Family(40, 1.3, hidden_share=0.3, mislabelled=0.08),
}


def as_dataset(counts, labels, **columns) -> Dataset:
    further = (f"class {label}" for label in range(2, int(max(labels)) + 1))
    facts = DatasetFacts(
        genes=counts.shape[1],
        samples=[f"s{row}" for row in range(len(counts))],
        labels=[int(label) for label in labels],
        classes=("control", "case", *further),
        library_sizes=counts.sum(axis=1).tolist(),
        columns={name: [str(value) for value in values] for name, values in columns.items()},
    )
    return Dataset(facts, [f"g{gene}" for gene in range(counts.shape[1])], counts)


def simulated(family: Family, seed: int, samples=1000, genes=2000, reads=1e6) -> Dataset:
    random = np.random.default_rng(seed)
    cases = np.arange(samples) % 2 == 1
    abundance = random.normal(0, 2, genes)
    abundance[: family.markers] = random.normal(0.5, 1.2, family.markers)
    sds = 0.4 * random.lognormal(0, 0.35, genes)

    if family.heavy_tails:
        noise = np.clip(random.standard_t(3, (samples, genes)), -12, 12) / np.sqrt(3)
    else:
        noise = np.log(random.gamma(4, size=(samples, genes)))
        noise = (noise - noise.mean()) / noise.std()
    blocks = random.standard_normal((samples, genes // 5 + 1)).repeat(5, axis=1)[:, :genes]
    hidden = (random.exponential(size=(samples, 5)) - 1) @ random.normal(0, 0.2**0.5, (5, genes))
    own = 1 - family.block_correlation - family.hidden_share
    noise = own**0.5 * noise + family.block_correlation**0.5 * blocks
    noise += family.hidden_share**0.5 * hidden
    noise[cases] *= family.case_spread

    subtype = random.integers(family.subtypes, size=samples)
    shown = cases[:, None] & (subtype[:, None] == np.arange(family.markers) % family.subtypes)
    signs = random.choice([-1, 1], family.markers // 5 + 1).repeat(5)[: family.markers]
    noise[:, : family.markers] += shown * signs * family.effect

    expression = np.exp(abundance + sds * noise)
    depths = reads * random.uniform(0.5, 1.5, (samples, 1))
    counts = random.poisson(expression / expression.sum(axis=1, keepdims=True) * depths)
    return as_dataset(counts, cases ^ (random.random(samples) < family.mislabelled))


def placed(positions, each: int, seed: int, genes=200, markers=16) -> Dataset:
    """Classes at class × axis `positions`, in SDs. Each axis has markers of its own."""
    random = np.random.default_rng(seed)
    labels = np.arange(each * len(positions)) % len(positions)
    shared = random.normal(size=(len(labels), 30)) @ random.normal(0, 0.15, (30, genes))
    latent = random.normal(size=(len(labels), genes))
    effects = np.repeat(positions, markers, axis=1)[labels] / markers**0.5
    latent[:, : effects.shape[1]] += effects
    latent[:, effects.shape[1] :] += shared[:, effects.shape[1] :]
    return as_dataset(random.poisson(np.exp(random.normal(7, 0.5, genes) + 0.3 * latent)), labels)


def subset(dataset: Dataset, rows, counts=None, labels=None) -> Dataset:
    """Some samples, with other counts or labels if they are given."""
    counts = dataset.counts[rows] if counts is None else counts
    labels = np.array(dataset.facts.labels)[rows] if labels is None else labels
    return replace(as_dataset(counts, labels), gene_names=dataset.gene_names)
