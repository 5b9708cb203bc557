"""The best Gini split of a tree's node, from genes that were ranked once for all trees.

Most nodes hold two classes, however many the tree has. A tally holds their two counts in one
integer: the later class's in its high half, and the earlier's in its low half.
"""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from seqplan_workers.arrays import Array, Floats, Indices, Labels
from seqplan_workers.compiled import inlined, kernel
from seqplan_workers.errors import FitError

_RANK = np.uint16
_GENES_AT_ONCE = 1024  # bounds the scratch space of sorting
_BETTER = 1 + 1e-12  # so that rounding never breaks a tie: the first candidate keeps it


def rank_genes(values: Floats) -> Array:
    """Number each gene's distinct values upwards from 0, in a genes × samples table."""
    if values.shape[1] > np.iinfo(_RANK).max:
        raise FitError("a tree takes at most 65,535 training samples")
    ranks = np.empty(values.shape, _RANK)
    for start in range(0, len(values), _GENES_AT_ONCE):
        block = slice(start, start + _GENES_AT_ONCE)
        _fill_ranks(ranks[block], values[block], values[block].argsort(axis=1))
    return ranks


@kernel
def _fill_ranks(ranks: Array, values: Floats, order: Indices) -> None:
    for gene in range(len(values)):
        rank, previous = 0, values[gene, order[gene, 0]]
        for sample in order[gene]:
            rank += values[gene, sample] > previous
            ranks[gene, sample], previous = rank, values[gene, sample]


@inlined
def counts_of(tally: int) -> tuple[int, int]:
    return tally & (2**32 - 1), tally >> 32


@inlined
def pack(tallies: Indices, members: Array, labels: Labels, later: int) -> int:
    """Turn the members' counts into tallies of two classes, and return their sum."""
    total = 0
    for member in members:
        tallies[member] <<= 32 * (labels[member] == later)
        total += tallies[member]
    return total


@inlined
def sort_by_rank(
    by_rank: Indices, present: Array, ranks: Array, gene: int, members: Array, tallies: Indices
) -> None:
    """Drop each member's tally at its rank, and set that rank's bit in `present`."""
    row = np.uint64(gene)  # unsigned indices need no check for wrapping
    if len(present) == 1:  # a single word can stay in a register
        word = np.uint64(0)
        for member in members:
            rank = np.uint64(ranks[row, member])
            by_rank[rank] += tallies[member]
            word |= np.uint64(1) << rank
        present[0] = word
    else:
        for member in members:
            rank = np.uint64(ranks[row, member])
            by_rank[rank] += tallies[member]
            present[rank >> np.uint64(6)] |= np.uint64(1) << (rank & np.uint64(63))


@inlined
def best_cut(
    by_rank: Indices, present: Array, total: int, weights: Any, min_leaf: int, to_beat: float
) -> tuple[float, int, int]:
    """Walk up the ranks present, clearing them. Return the best cut's gain, rank and left tally.

    With L and T the class counts on the left and in all, and W the weight of a side, the fall in
    Gini impurity is proportional to (L₁T₀ - L₀T₁)² / (W_left W_right). The rank is -1 if no cut
    gains more than `to_beat`.
    """
    total0, total1 = counts_of(total)
    whole = weights[0] * total0 + weights[1] * total1
    left, best_rank, best_left = 0, -1, 0
    for index in range(len(present)):
        word, present[index] = present[index], 0
        while word:
            rank = np.uint64(64 * index) + trailing_zeros(word)
            word &= word - np.uint64(1)
            left += by_rank[rank]
            by_rank[rank] = 0
            left0, left1 = counts_of(left)
            contrast = float(left1 * total0 - left0 * total1)
            weight = weights[0] * left0 + weights[1] * left1
            product = weight * (whole - weight)
            if contrast * contrast > to_beat * product:
                size = left0 + left1
                if min(size, total0 + total1 - size) >= min_leaf:
                    to_beat = _BETTER * contrast * contrast / product
                    best_rank, best_left = int(np.int64(rank)), left
    return to_beat, best_rank, best_left


@inlined
def chain_by_rank(
    by_rank: Indices, present: Array, chain: Indices, ranks: Array, gene: int, members: Array
) -> None:
    """Link the members of each rank, numbered from 1, and set that rank's bit in `present`."""
    row = np.uint64(gene)
    for member in members:
        rank = np.uint64(ranks[row, member])
        chain[member], by_rank[rank] = by_rank[rank], member + 1
        present[rank >> np.uint64(6)] |= np.uint64(1) << (rank & np.uint64(63))


@inlined
def best_cut_of_many(
    by_rank: Indices,
    present: Array,
    chain: Indices,
    labels: Labels,
    draws: Indices,
    sums: Floats,
    size: int,
    min_leaf: int,
    to_beat: float,
) -> tuple[float, int]:
    """As `best_cut`, for any number of classes. `sums` has three rows, by class: a sample's weight,
    the node's weight T, and room for the weight on the left, L.

    The fall in impurity is proportional to Σ (L W - T W_left)² / (W_left W_right). Multiplied out,
    that needs only Σ L² and Σ L T, which each sample changes in one term.
    """
    whole = total_squares = weight = squares = products = 0.0
    for label in range(sums.shape[1]):
        whole, total_squares = whole + sums[1, label], total_squares + sums[1, label] ** 2
        sums[2, label] = 0.0
    count, best_rank = 0, -1
    for index in range(len(present)):
        word, present[index] = present[index], 0
        while word:
            rank = np.uint64(64 * index) + trailing_zeros(word)
            word &= word - np.uint64(1)
            link, by_rank[rank] = by_rank[rank], 0
            while link:
                member = np.uint64(link - 1)
                own = np.uint8(labels[member])
                added = sums[0, own] * draws[member]
                squares += added * (2 * sums[2, own] + added)
                products += added * sums[1, own]
                sums[2, own] += added
                weight, count, link = weight + added, count + draws[member], chain[member]
            spread = whole * (whole * squares - 2 * weight * products) + weight**2 * total_squares
            product = weight * (whole - weight)
            if spread > to_beat * product and min(count, size - count) >= min_leaf:
                to_beat, best_rank = _BETTER * spread / product, int(np.int64(rank))
    return to_beat, best_rank
