"""Growing classification trees, and passing new samples down them."""

from typing import Any, NamedTuple

import numpy as np

from seqplan_workers.arrays import Array, Floats, Indices, Labels
from seqplan_workers.classifiers.splits import ONE_OF_CLASS, best_cut, counts_of, sort_by_rank
from seqplan_workers.compiled import inlined, kernel
from seqplan_workers.numerics.bits import mix, offset, sequence_start

LEAF = 0  # as a node's first child: the first root is nobody's child
NODE = np.dtype(
    [
        ("child", np.uint32),  # the second child comes next, and takes values above the threshold
        ("gene", np.uint32),
        ("threshold", np.float64),
        ("share", np.float64),  # of class 1, by weight
        ("tally", np.int64),
    ]
)
EVERY_SAMPLE, BOOTSTRAP, BALANCED_BOOTSTRAP = range(3)


class Growth(NamedTuple):
    """How trees are grown."""

    sampling: int
    candidates: int  # genes tried at a node: at random, unless the tree takes every sample
    min_split: int
    min_leaf: int
    weight0: int
    weight1: int


@inlined
def _random_below(limit: int, stream: np.uint64, position: int) -> int:
    """Scale 32 random bits; for any count of genes the bias is far below Monte Carlo error."""
    bits = mix(stream + offset(position)) >> np.uint64(32)
    return int(np.int64((bits * np.uint64(limit)) >> np.uint64(32)))


@inlined
def _draw_samples(tallies: Indices, labels: Labels, sampling: int, stream: np.uint64) -> None:
    """Tally how often each sample is in the tree."""
    samples = len(labels)
    by_class = np.empty((2, samples), np.int64)
    sizes = np.zeros(2, np.int64)
    for sample in range(samples):
        label = 1 if labels[sample] else 0
        tallies[sample] = ONE_OF_CLASS[label] if sampling == EVERY_SAMPLE else 0
        by_class[label, sizes[label]] = sample
        sizes[label] += 1
    if sampling == BOOTSTRAP:
        for draw in range(samples):
            sample = _random_below(samples, stream, draw)
            tallies[sample] += ONE_OF_CLASS[np.int64(labels[sample])]
    elif sampling == BALANCED_BOOTSTRAP:
        for draw in range(2 * min(sizes[0], sizes[1])):
            label = draw & 1
            sample = by_class[label, _random_below(sizes[label], stream, draw)]
            tallies[sample] += ONE_OF_CLASS[label]


@inlined
def _choose_split(
    ranks: Array, members: Array, tallies: Indices, total: int, growth: Growth, scratch: Any
) -> tuple[int, int, int]:
    """Return the best gene, its highest rank on the left (-1 for no split) and the left tally."""
    by_rank, present, deck, stream = scratch
    weights = (growth.weight0, growth.weight1)
    total0, _ = counts_of(total)
    at_random = growth.sampling != EVERY_SAMPLE
    gain = -1.0 if at_random else 0.0  # a forest's trees split even for no gain, until pure
    best_gene, best_rank, best_left = 0, -1, 0
    for tried in range(len(deck)):
        if tried >= growth.candidates and best_rank >= 0:
            break
        if at_random:
            pick = tried + _random_below(len(deck) - tried, stream, tried)
            deck[tried], deck[pick] = deck[pick], deck[tried]
        sort_by_rank(by_rank, present, ranks, deck[tried], members, tallies)
        gain, rank, left = best_cut(by_rank, present, total, weights, growth.min_leaf, gain)
        if rank >= 0:
            best_gene, best_rank, best_left = deck[tried], rank, left
            if left == total0 or left == total - total0:  # both sides are pure: none can beat it
                break
    return best_gene, best_rank, best_left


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


@kernel
def _grow(
    nodes: Array,
    roots: Indices,
    values: Floats,
    ranks: Array,
    labels: Labels,
    growth: Growth,
    key: int,
) -> int:
    """Fill `nodes` and `roots`, breadth first, and return the number of nodes."""
    genes, samples = values.shape
    tallies, members = np.empty(samples, np.int64), np.empty(samples, np.uint32)
    spans = np.empty((2 * samples, 2), np.int64)  # of `members`, for each node of this tree
    by_rank, present = np.zeros(samples, np.int64), np.zeros((samples + 63) // 64, np.uint64)
    deck = np.arange(genes)
    count = 0
    for tree in range(len(roots)):
        stream = sequence_start(key, tree)
        _draw_samples(tallies, labels, growth.sampling, stream)
        size = total = 0
        for sample in range(samples):
            members[size] = sample
            size += tallies[sample] != 0
            total += tallies[sample]
        root = roots[tree] = index = count
        nodes[root].tally, spans[0, 0], spans[0, 1] = total, 0, size
        count += 1
        while index < count:
            node, start, end = nodes[index], spans[index - root, 0], spans[index - root, 1]
            count0, count1 = counts_of(node.tally)
            node.share = (
                growth.weight1 * count1 / (growth.weight0 * count0 + growth.weight1 * count1)
            )
            node.child, node.gene, node.threshold = LEAF, 0, 0.0
            index += 1
            if count0 == 0 or count1 == 0 or count0 + count1 < growth.min_split:
                continue
            inside = members[start:end]
            scratch = by_rank, present, deck, mix(stream - offset(index - root))
            gene, rank, left = _choose_split(ranks, inside, tallies, node.tally, growth, scratch)
            if rank >= 0:
                front, node.threshold = _partition(inside, values[gene], ranks[gene], rank)
                node.child, node.gene = count, gene
                nodes[count].tally, nodes[count + 1].tally = left, node.tally - left
                spans[count - root, 0], spans[count - root, 1] = start, start + front
                spans[count - root + 1, 0], spans[count - root + 1, 1] = start + front, end
                count += 2
    return count


class Trees(NamedTuple):
    """Grown trees. Children come after their parents."""

    nodes: Array
    roots: Indices

    @classmethod
    def grow(
        cls, values: Floats, ranks: Array, labels: Labels, growth: Growth, count: int, key: int
    ) -> "Trees":
        """Grow `count` trees on genes × samples tables of values and of their ranks."""
        nodes, roots = np.empty(count * 2 * len(labels), NODE), np.empty(count, np.int64)
        used = _grow(nodes, roots, values, ranks, labels, growth, key)
        nodes.resize(used, refcheck=False)
        return cls(nodes, roots)

    def votes(self, new: Floats) -> Floats:
        """Sum, over the trees, the share of class 1 in the leaf of each of genes × samples."""
        return _add_votes(self.nodes, self.roots, new)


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


@kernel
def _add_votes(nodes: Array, roots: Indices, new: Floats) -> Floats:
    """Pass all samples down each tree together, dealing them between two lists by turns."""
    samples = new.shape[1]
    votes = np.zeros(samples)
    lists = np.empty((3, samples), np.uint32)  # the last stays in order, for each tree to start on
    for sample in range(samples):
        lists[2, sample] = sample
    waiting = np.empty((samples + 1, 4), np.int64)  # a node, and the list and span of its samples
    for root in roots:
        waiting[0], count = (root, 2, 0, samples), 1
        while count:
            count -= 1
            index, side, start, end = waiting[count]
            node, members = nodes[index], lists[side]
            if node.child == LEAF:
                share = node.share
                if share > 0:
                    for place in range(np.uint64(start), np.uint64(end)):
                        votes[members[place]] += share
                continue
            other = 1 - (side & 1)
            middle = _deal(members, lists[other], start, end, new[node.gene], node.threshold)
            waiting[count] = np.int64(node.child), other, start, middle
            count += middle > start
            waiting[count] = node.child + 1, other, middle, end
            count += end > middle
    return votes
