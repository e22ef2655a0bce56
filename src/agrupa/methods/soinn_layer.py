"""One SOINN layer: its graph and how it is fed."""

import numpy as np

from agrupa.kernels.chunks import chunk_slices
from agrupa.kernels.jit import frozen
from agrupa.kernels.soinn import NODES, Graph, present
from agrupa.methods.soinn_groups import Network, components, edges_among

_FIRST_WIDTH = 8


class Layer:
    """Holds at most ``room`` nodes. A threshold of 0 lets each node set its own, as in layer one."""

    def __init__(
        self, n_columns: int, room: int, period: int, age_dead: int, noise: float, threshold: float = 0.0
    ) -> None:
        self.rules = float(threshold), int(period), int(age_dead), float(noise)
        self.graph = Graph(
            vectors=np.zeros((room, n_columns)),
            columns=np.zeros((n_columns, room)),
            stats=np.zeros((4, room)),
            degrees=np.zeros(room, np.intp),
            links=np.zeros((room, _FIRST_WIDTH), np.intp),
            ages=np.zeros((room, _FIRST_WIDTH), np.intp),
            counts=np.zeros(3, np.intp),
        )

    def feed(self, X: np.ndarray, order: np.ndarray) -> None:
        """Present the rows of X that ``order`` lists."""
        graph = Graph(*(np.array(part) for part in self.graph))  # a loaded model's arrays may be read-only
        scratch = np.empty(len(graph.degrees))
        for part in chunk_slices((len(order), X.shape[1])):
            rows = frozen(X[order[part]], np.float64)
            while len(rows := rows[present(graph, rows, *self.rules, scratch) :]):
                wider = ((0, 0), (0, graph.links.shape[1]))
                graph = graph._replace(links=np.pad(graph.links, wider), ages=np.pad(graph.ages, wider))
        self.graph = graph

    def network(self) -> Network:
        """The nodes that have a neighbour (all, if none has) and their edges."""
        degrees = self.graph.degrees[: self.graph.counts[NODES]]
        node, slot = np.nonzero(np.arange(self.graph.links.shape[1]) < degrees[:, None])
        edges = np.column_stack([node, self.graph.links[node, slot]])
        kept = degrees > 0 if len(edges) else np.ones(len(degrees), bool)
        nodes, edges = self.graph.vectors[: len(kept)][kept], edges_among(edges[node < edges[:, 1]], kept)
        return Network(nodes, edges, components(len(nodes), edges))
