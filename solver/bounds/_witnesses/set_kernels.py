"""The compiled loops that make independent sets: for colourings, intervals and a tabu search."""

import numpy as np
from numpy.typing import NDArray

from ..._kernels.arrays import Floats, Ints
from ..._kernels.jit import kernel


@kernel
def fit(indptr: Ints, indices: Ints, order: Ints, colours: Ints, barred_for: Ints) -> None:
    """Give each vertex in turn the least colour that no neighbour has."""
    for v in order:
        for e in range(indptr[v], indptr[v + 1]):
            barred_for[colours[indices[e]]] = v
        least = 0
        while barred_for[least] == v:
            least += 1
        colours[v] = least


@kernel
def pick(
    indptr: Ints,
    indices: Ints,
    priority: Ints,
    top: Ints,
    vertex: Ints,
    below: Ints,
    seen: NDArray[np.int64],
    saturation: bool,
    order: Ints,
) -> None:
    """Take the vertex of highest priority, and raise the priority of its neighbours by one.

    With ``saturation`` only a neighbour to which its colour is new is raised. ``seen`` has a bit
    for each of the first 64 colours, and any later colour counts as new.
    """
    level, entries, taken = len(top) - 1, len(order), 0
    while taken < len(order):
        entry = top[level]
        if entry < 0:
            level -= 1
            continue
        top[level], v = below[entry], vertex[entry]
        if priority[v] != level:  # taken already, or raised since
            continue
        priority[v], order[taken] = -1, v
        taken += 1
        bit = ~seen[v] & (seen[v] + 1) if saturation else 0
        for e in range(indptr[v], indptr[v + 1]):
            u = indices[e]
            if priority[u] >= 0 and seen[u] & bit == 0:
                seen[u] |= bit
                priority[u] += 1
                vertex[entries], below[entries] = u, top[priority[u]]
                top[priority[u]] = entries
                entries += 1
                if priority[u] > level:
                    level = priority[u]


@kernel
def wait(indptr: Ints, indices: Ints, order: Ints, lengths: Floats, ends: Floats) -> None:
    """Start each interval when those of its earlier neighbours end. Later ones still end at 0."""
    for v in order:
        start = 0.0
        for e in range(indptr[v], indptr[v + 1]):
            if ends[indices[e]] > start:
                start = ends[indices[e]]
        ends[v] = start + lengths[v]


@kernel
def swap(
    indptr: Ints,
    indices: Ints,
    worth: Floats,
    gain: Floats,
    free_at: NDArray[np.int64],
    tenures: NDArray[np.int64],
    inside: NDArray[np.bool_],
    best: NDArray[np.bool_],
) -> None:
    """Take in the vertex that gains most, and bar the neighbours that it drives out for a while."""
    total = record = 0.0
    for move in range(len(tenures)):
        v = -1
        for u in range(len(worth)):
            if not inside[u] and free_at[u] <= move and (v < 0 or gain[u] > gain[v]):
                v = u
        if v < 0:
            continue
        total += gain[v]
        inside[v] = True
        for e in range(indptr[v], indptr[v + 1]):
            u = indices[e]
            gain[u] -= worth[v]
            if inside[u]:
                inside[u], free_at[u] = False, move + tenures[move]
                for f in range(indptr[u], indptr[u + 1]):
                    gain[indices[f]] += worth[u]
        if total > record:
            record = total
            for u in range(len(worth)):
                best[u] = inside[u]
