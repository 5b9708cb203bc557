"""Growing classification trees, and passing new samples down them."""

from typing import Any, NamedTuple

import numpy as np

from seqplan_workers.arrays import Array, Floats, Indices, Labels
from seqplan_workers.classifiers.splits import (
    best_cut,
    best_cut_of_many,
    chain_by_rank,
    counts_of,
    pack,
    sort_by_rank,
)
from seqplan_workers.compiled import inlined, kernel
from seqplan_workers.numerics.bits import mix, offset, sequence_start

LEAF = 0  # as a node's first child: the first root is nobody's child
NODE = np.dtype(
    [
        ("child", np.uint32),  # the second child comes next, and takes values above the threshold
        ("gene", np.uint32),
        ("threshold", np.float64),
        ("outcome", np.int64),  # its row in `Trees.weights`
    ]
)
EVERY_SAMPLE, BOOTSTRAP, BALANCED_BOOTSTRAP = range(3)
_MANY = -1  # in place of a node's two classes, until it is known to have no more


class Growth(NamedTuple):
    """How trees are grown."""

    sampling: int
    candidates: int  # genes tried at a node: at random, unless the tree takes every sample
    min_split: int
    min_leaf: int


@inlined
def _random_below(limit: int, stream: np.uint64, position: int) -> int:
    """Scale 32 random bits; for any count of genes the bias is far below Monte Carlo error."""
    bits = mix(stream + offset(position)) >> np.uint64(32)
    return int(np.int64((bits * np.uint64(limit)) >> np.uint64(32)))


@inlined
def _draw_samples(
    draws: Indices, by_class: Indices, sizes: Indices, sampling: int, stream: Any
) -> None:
    """Count how often each sample is in the tree."""
    draws[:] = sampling == EVERY_SAMPLE
    if sampling == BOOTSTRAP:
        for draw in range(len(draws)):
            draws[_random_below(len(draws), stream, draw)] += 1
    elif sampling == BALANCED_BOOTSTRAP:
        smallest = sizes[0]
        for size in sizes:
            smallest = min(smallest, size)
        for turn in range(smallest):
            for label in range(len(sizes)):
                place = _random_below(sizes[label], stream, turn * len(sizes) + label)
                draws[by_class[label, place]] += 1


@inlined
def _count_classes(
    counts: Indices, members: Array, labels: Labels, draws: Indices
) -> tuple[int, int]:
    """Fill in `counts`. Return the first and last class present, or _MANY if there are others."""
    counts[:] = 0
    for member in members:
        counts[labels[member]] += draws[member]
    earlier = later = present = 0
    for label in range(len(counts)):
        if counts[label]:
            earlier, later, present = earlier if present else label, label, present + 1
    return (earlier, later) if present <= 2 else (_MANY, _MANY)


@inlined
def _next_gene(deck: Indices, tried: int, growth: Growth, stream: Any) -> int:
    if growth.sampling != EVERY_SAMPLE:
        pick = tried + _random_below(len(deck) - tried, stream, tried)
        deck[tried], deck[pick] = deck[pick], deck[tried]
    return int(deck[tried])


@inlined
def _least_gain(growth: Growth) -> float:
    """A forest's trees split even for no gain, until they are pure."""
    return 0.0 if growth.sampling == EVERY_SAMPLE else -1.0


@inlined
def _split_two(
    ranks: Array, members: Array, total: int, weights: Any, growth: Growth, scratch: Any
) -> tuple[int, int, int]:
    """Return the best gene, its highest rank on the left (-1 for no split) and the left tally."""
    tallies, by_rank, present, deck, stream = scratch
    total0, _ = counts_of(total)
    gain, best_gene, best_rank, best_left = _least_gain(growth), 0, -1, 0
    for tried in range(len(deck)):
        if tried >= growth.candidates and best_rank >= 0:
            break
        gene = _next_gene(deck, tried, growth, stream)
        sort_by_rank(by_rank, present, ranks, gene, members, tallies)
        gain, rank, left = best_cut(by_rank, present, total, weights, growth.min_leaf, gain)
        if rank >= 0:
            best_gene, best_rank, best_left = gene, rank, left
            if left == total0 or left == total - total0:  # both sides are pure: none can beat it
                break
    return best_gene, best_rank, best_left


@kernel
def _split_many(
    ranks: Array,
    members: Array,
    labels: Labels,
    counts: Indices,
    weights: Floats,
    growth: Growth,
    scratch: Any,
) -> tuple[int, int, int]:
    """The same for a node of three or more classes, which has no tally."""
    draws, by_rank, present, deck, stream = scratch
    chain, sums, size = np.empty(len(labels), np.int64), np.empty((3, len(counts))), counts.sum()
    for label in range(len(counts)):
        sums[0, label], sums[1, label] = weights[label], weights[label] * counts[label]
    gain, best_gene, best_rank = _least_gain(growth), 0, -1
    for tried in range(len(deck)):
        if tried >= growth.candidates and best_rank >= 0:
            break
        gene = _next_gene(deck, tried, growth, stream)
        chain_by_rank(by_rank, present, chain, ranks, gene, members)
        gain, rank = best_cut_of_many(
            by_rank, present, chain, labels, draws, sums, size, growth.min_leaf, gain
        )
        if rank >= 0:
            best_gene, best_rank = gene, rank
    return best_gene, best_rank, 0


@inlined
def _partition(members: Array, values: Floats, ranks: Array, cut: int) -> tuple[int, float]:
    """Move the members up to a rank to the front. Return their number and the gap's middle."""
    front, below, above = 0, -np.inf, np.inf
    for place in range(len(members)):
        member = members[place]
        goes_left = ranks[member] <= cut
        members[place], members[front] = members[front], member
        front += goes_left
        below = max(below, values[member] if goes_left else -np.inf)
        above = min(above, np.inf if goes_left else values[member])
    middle = (below + above) / 2
    return front, middle if middle < above else below


@inlined
def _by_class(labels: Labels, classes: int) -> tuple[Indices, Indices]:
    by_class, sizes = np.empty((classes, len(labels)), np.int64), np.zeros(classes, np.int64)
    for sample, label in enumerate(labels):
        by_class[label, sizes[label]] = sample
        sizes[label] += 1
    return by_class, sizes


@kernel
def _grow(
    nodes: Array,
    roots: Indices,
    outcomes: Floats,
    values: Floats,
    ranks: Array,
    labels: Labels,
    weights: Floats,
    growth: Growth,
    key: int,
) -> tuple[int, int]:
    """Fill in the trees, breadth first. Return the numbers of nodes and of rows of weights."""
    genes, samples = values.shape
    by_class, sizes = _by_class(labels, len(weights))
    tallies, members = np.empty(samples, np.int64), np.empty(samples, np.uint32)
    # For each node of this tree: its span of `members`, its two classes and their tally.
    waiting = np.empty((2 * samples, 5), np.int64)
    by_rank, present = np.zeros(samples, np.int64), np.zeros((samples + 63) // 64, np.uint64)
    deck, counts = np.arange(genes), np.empty(len(weights), np.int64)
    count, rows = 0, len(weights)
    for tree in range(len(roots)):
        stream = sequence_start(key, tree)
        _draw_samples(tallies, by_class, sizes, growth.sampling, stream)
        drawn = 0
        for sample in range(samples):
            members[drawn] = sample
            drawn += tallies[sample] != 0
        root = roots[tree] = index = count
        _wait(waiting, 0, 0, drawn, _MANY, _MANY, 0)
        count += 1
        while index < count:
            node, place = nodes[index], index - root
            start, end, tally = waiting[place, 0], waiting[place, 1], waiting[place, 4]
            earlier, later = waiting[place, 2], waiting[place, 3]
            index += 1
            if later == _MANY:
                earlier, later = _count_classes(counts, members[start:end], labels, tallies)
                tally = 0 if later == _MANY else pack(tallies, members[start:end], labels, later)
            low, high = counts_of(tally)
            node.child, node.gene, node.threshold = LEAF, 0, 0.0
            node.outcome = later if high else earlier
            if later != _MANY and (low == 0 or high == 0):
                continue
            inside, gene, rank, left = members[start:end], 0, -1, 0
            scratch = tallies, by_rank, present, deck, mix(stream - offset(index - root))
            if later == _MANY and counts.sum() >= growth.min_split:
                gene, rank, left = _split_many(
                    ranks, inside, labels, counts, weights, growth, scratch
                )
            elif low + high >= growth.min_split:
                pair = weights[earlier], weights[later]
                gene, rank, left = _split_two(ranks, inside, tally, pair, growth, scratch)
            if rank < 0 or growth.sampling == EVERY_SAMPLE:
                _weigh(outcomes[rows], weights, counts, earlier, later, tally)
                node.outcome, rows = rows, rows + 1
            if rank >= 0:
                front, node.threshold = _partition(inside, values[gene], ranks[gene], rank)
                node.child, node.gene = count, gene
                _wait(waiting, count - root, start, start + front, earlier, later, left)
                _wait(waiting, count - root + 1, start + front, end, earlier, later, tally - left)
                count += 2
    return count, rows


@inlined
def _wait(
    waiting: Indices, place: int, start: int, end: int, earlier: int, later: int, tally: int
) -> None:
    waiting[place, 0], waiting[place, 1], waiting[place, 4] = start, end, tally
    waiting[place, 2], waiting[place, 3] = earlier, later


@inlined
def _weigh(
    row: Floats, weights: Floats, counts: Indices, earlier: int, later: int, tally: int
) -> None:
    if later != _MANY:
        counts[:] = 0
        counts[earlier], counts[later] = counts_of(tally)
    for label in range(len(row)):
        row[label] = weights[label] * counts[label]


class Trees(NamedTuple):
    """Grown trees. Children come after their parents."""

    nodes: Array
    roots: Indices
    # Of each class in a node. The first rows stand for any node of one class alone; then come the
    # mixed leaves and, where trees take every sample and so can be pruned, the other nodes too.
    weights: Floats

    @classmethod
    def grow(
        cls,
        values: Floats,
        ranks: Array,
        labels: Labels,
        weights: Floats,
        growth: Growth,
        count: int,
        key: int,
    ) -> "Trees":
        """Grow `count` trees on genes × samples tables of values and of their ranks."""
        room, classes = count * 2 * len(labels), len(weights)
        mixed = np.empty((classes + room // 2, classes))
        mixed[:classes] = np.eye(classes)
        nodes, roots = np.empty(room, NODE), np.empty(count, np.int64)
        used, rows = _grow(nodes, roots, mixed, values, ranks, labels, weights, growth, key)
        nodes.resize(used, refcheck=False)
        return cls(nodes, roots, mixed[:rows].copy())

    def votes(self, new: Floats) -> Floats:
        """Sum, over the trees, the classes' shares in the leaf of each of genes × samples.

        Return class × sample.
        """
        return _add_votes(self.nodes, self.roots, self.weights, new)


@inlined
def _deal(source: Array, target: Array, start: int, end: int, values: Floats, limit: float) -> int:
    """Copy a span of samples, those up to the limit first, and return where the others begin.

    Each is written at both ends, so that no branch depends on a comparison.
    """
    front, back = np.uint64(start), np.uint64(end - 1)
    for place in range(np.uint64(start), np.uint64(end)):
        sample = source[place]
        target[front] = target[back] = sample
        above = np.uint64(values[sample] > limit)
        front += np.uint64(1) - above
        back -= above
    return int(np.int64(front))


@inlined
def _vote(
    votes: Floats, members: Array, start: int, end: int, weights: Floats, outcome: int, first: int
) -> None:
    pure = outcome < len(votes)
    whole = 1.0 if pure else weights[outcome].sum()
    for label in range(max(outcome, first) if pure else first, outcome + 1 if pure else len(votes)):
        share = weights[outcome, label] / whole
        for place in range(np.uint64(start), np.uint64(end)):
            votes[np.uint64(label), members[place]] += share


@inlined
def _note(waiting: Indices, place: int, node: int, side: int, start: int, end: int) -> None:
    """Assigning a whole row would take numba seconds to compile."""
    waiting[place, 0], waiting[place, 1] = node, side
    waiting[place, 2], waiting[place, 3] = start, end


@kernel
def _add_votes(nodes: Array, roots: Indices, weights: Floats, new: Floats) -> Floats:
    """Pass all samples down each tree together, dealing them between two lists by turns."""
    samples, classes = new.shape[1], weights.shape[1]
    votes = np.zeros((classes, samples))
    first = 1 if classes == 2 else 0  # of two classes, class 0 has the votes that are left
    lists = np.empty((3, samples), np.uint32)  # the last stays in order, for each tree to start on
    for sample in range(samples):
        lists[2, sample] = sample
    waiting = np.empty((samples + 1, 4), np.int64)  # a node, and the list and span of its samples
    for root in roots:
        _note(waiting, 0, root, 2, 0, samples)
        count = 1
        while count:
            count -= 1
            index, side, start, end = waiting[count]
            node, members = nodes[index], lists[side]
            if node.child == LEAF:
                _vote(votes, members, start, end, weights, node.outcome, first)
                continue
            other = 1 - (side & 1)
            middle = _deal(members, lists[other], start, end, new[node.gene], node.threshold)
            _note(waiting, count, node.child, other, start, middle)
            count += middle > start
            _note(waiting, count, node.child + 1, other, middle, end)
            count += end > middle
    for sample in range(samples * first):
        votes[0, sample] = len(roots) - votes[1, sample]
    return votes
