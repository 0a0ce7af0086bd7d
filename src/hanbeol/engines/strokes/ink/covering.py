"""Cover the legs that are to be drawn with pieces, at the least cost."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from hanbeol.typeface.curves import Indices

# A further piece must save this much over all its targets, as judged on this many of them.
WORTHWHILE, JUDGES = 1.5, 240
# Stands for the infinite cost of a cut that failed.
NEVER = 100.0


def few(unlike: NDArray[np.float32], costs: NDArray[np.float32]) -> tuple[Indices, NDArray[np.float32]]:
    """For each target, its source and its cost, among the sources that save more than they take to carry."""
    stride = -(-len(unlike) // JUDGES)
    sample = np.minimum(unlike[::stride] + costs, NEVER)
    candidates = np.unique(sample.argmin(1))
    sample, best, kept = sample[:, candidates], np.full(len(sample), 2 * NEVER, np.float32), []
    while (savings := (best[:, None] - sample).clip(0).sum(0)).max() * stride > WORTHWHILE:
        kept.append(savings.argmax())
        best = np.minimum(best, sample[:, kept[-1]])
    sources = candidates[kept]
    totals = unlike[:, sources] + costs[sources]
    return sources[totals.argmin(1)], totals.min(1)


def cheapest(
    wanted: dict[str, Indices],
    choices: dict[str, tuple[Indices, NDArray[np.float32]]],
    plain: NDArray[np.float64],
) -> dict[tuple[str, int], list[Indices]]:
    """For each source that is of use, its targets.

    Motifs are taken from the smallest up, and one replaces those within it if it costs less than they do.
    """
    shares, holders, sizes = plain.copy(), np.full(len(plain), -1), np.zeros(len(plain))
    offers: list[tuple[tuple[str, int], Indices]] = []
    for name in sorted(wanted, key=lambda name: (wanted[name].shape[1], name)):
        rows, (best, cost) = wanted[name], choices[name]
        held = holders[rows]
        # A piece that is already chosen goes whole or not at all.
        is_whole = ((held[:, :, None] == held[:, None]).sum(2) >= sizes[rows]).all(1)
        takes = np.flatnonzero(is_whole & (cost < shares[rows].sum(1)))
        shares[rows[takes]] = cost[takes, None] / rows.shape[1]
        sizes[rows[takes]] = rows.shape[1]
        holders[rows[takes]] = len(offers) + np.arange(len(takes))[:, None]
        offers += [
            ((name, number), legs) for number, legs in zip(best[takes].tolist(), rows[takes], strict=True)
        ]
    plan = defaultdict(list)
    for holder in np.unique(holders[holders >= 0]).tolist():
        plan[offers[holder][0]].append(offers[holder][1])
    return plan
