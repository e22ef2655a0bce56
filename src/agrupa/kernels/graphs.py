"""Loops over a graph of neighbours, and over pairs of partitions."""

import numpy as np

from agrupa.kernels.jit import kernel


@kernel
def shared_neighbours(neighbours: np.ndarray, marks: np.ndarray, shared: np.ndarray) -> None:
    """neighbours (n, k) in; marks (n,) is scratch, below 0; shared (n, k) out: the neighbours that two rows share."""
    for row in range(len(neighbours)):
        marks[row] = row
        for rank in range(neighbours.shape[1]):
            marks[neighbours[row, rank]] = row
        for rank in range(neighbours.shape[1]):
            count = 1
            for further in range(neighbours.shape[1]):
                count += marks[neighbours[neighbours[row, rank], further]] == row
            shared[row, rank] = count


@kernel
def move_nodes(
    starts: np.ndarray, ends: np.ndarray, weights: np.ndarray, degrees: np.ndarray, price: float, labels: np.ndarray
) -> None:
    """Move each node of a CSR graph to the community in which it gains most, until none moves. labels in and out.

    A node gains the weight of its edges into a community, less ``price`` times their two degrees.
    """
    volumes, links, stale = np.zeros(len(labels)), np.zeros(len(labels)), np.zeros(len(labels))
    for node in range(len(labels)):
        volumes[labels[node]] += degrees[node]
        stale[node] = 1
    moved = True
    while moved:
        moved = False
        for node in range(len(labels)):
            if not stale[node]:
                continue
            own, stale[node] = labels[node], 0
            for edge in range(starts[node], starts[node + 1]):
                links[labels[ends[edge]]] += weights[edge] * (ends[edge] != node)
            volumes[own] -= degrees[node]
            best, most = own, links[own] - price * degrees[node] * volumes[own] + 1e-9
            for edge in range(starts[node], starts[node + 1]):
                other = labels[ends[edge]]
                gain = links[other] - price * degrees[node] * volumes[other]
                links[other] = 0
                if gain > most:
                    best, most = other, gain
            volumes[best] += degrees[node]
            if best != own:
                labels[node], moved = best, True
                for edge in range(starts[node], starts[node + 1]):
                    stale[ends[edge]] = 1


@kernel
def pairs_together(partitions: np.ndarray, counts: np.ndarray, width: int, pairs: np.ndarray) -> None:
    """partitions (p, n) of labels under ``width`` in; counts (width^2,) is zeroed scratch; pairs (p, p) out.

    Counts the pairs of rows that each two partitions both keep together.
    """
    for one in range(len(partitions)):
        for other in range(one + 1):
            total = 0
            for row in range(partitions.shape[1]):
                cell = partitions[one, row] * width + partitions[other, row]
                total += counts[cell]
                counts[cell] += 1
            for row in range(partitions.shape[1]):
                counts[partitions[one, row] * width + partitions[other, row]] = 0
            pairs[one, other] = pairs[other, one] = total
