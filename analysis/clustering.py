"""HDBSCAN's labels from the `hdbscan` package, by the shortest way through it.

A sweep clusters one short series for each run, and the package's front door then spends half of its time on
checks and on Python objects. So short series go straight to its stages, which are private: pyproject.toml
pins the version, and a test holds the labels to those of the front door.

Importing this takes a second.
"""

import hdbscan
import numpy as np
from hdbscan._hdbscan_linkage import mst_linkage_core_vector
from hdbscan._hdbscan_tree import compute_stability, condense_tree, get_clusters
from hdbscan.dist_metrics import DistanceMetric
from scipy.spatial import cKDTree

MIN_CLUSTER_SIZE = 15
MIN_SAMPLES = 5
MAX_PRIM_ROWS = 2000
MAX_DIRECT_COLUMNS = 7  # with more, SciPy sums a distance in another order, which would break ties otherwise


def cluster(points: np.ndarray) -> np.ndarray:
    """The cluster of each row, or -1 if it lies in none. It needs `MIN_CLUSTER_SIZE` rows or more."""
    # Both algorithms are exact. They break ties differently, so the choice rests on length alone.
    is_short = len(points) <= MAX_PRIM_ROWS
    if is_short and points.shape[1] <= MAX_DIRECT_COLUMNS:
        return _cluster_directly(np.ascontiguousarray(points, dtype=float))
    return hdbscan.hdbscan(
        points,
        min_cluster_size=MIN_CLUSTER_SIZE,
        min_samples=MIN_SAMPLES,
        metric="euclidean",
        algorithm="prims_kdtree" if is_short else "boruvka_kdtree",
        approx_min_span_tree=False,
        core_dist_n_jobs=1,
    )[0]


def _cluster_directly(points: np.ndarray) -> np.ndarray:
    core_distances = cKDTree(points, 32, balanced_tree=False).query(points, [MIN_SAMPLES + 1])[0].ravel()
    edges = mst_linkage_core_vector(points, core_distances, DistanceMetric.get_metric("euclidean"))
    linkage, leaves = _pruned(_single_linkage(edges[np.argsort(edges[:, 2])]))
    return _select(condense_tree(linkage, MIN_CLUSTER_SIZE), np.bincount(leaves))[leaves]


def _pruned(linkage: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Make one leaf of each branch too small to be a cluster. Returns the rest, and each point's leaf."""
    count, children = len(linkage) + 1, linkage[:, :2].astype(np.intp)
    is_kept = np.concatenate([np.zeros(count, dtype=bool), linkage[:, 3] >= MIN_CLUSTER_SIZE])
    kept, dropped = np.flatnonzero(is_kept[count:]), np.flatnonzero(~is_kept[count:])
    below = children[kept]
    numbers = len(kept) + is_kept.cumsum()
    numbers[below[~is_kept[below]]] = np.arange(len(kept) + 1)
    tops = np.arange(len(is_kept))
    tops[children[dropped]] = count + dropped[:, None]
    for _ in range(MIN_CLUSTER_SIZE.bit_length()):  # each round doubles the reach
        tops = tops[tops]
    return np.column_stack([numbers[below], linkage[kept, 2:]]), numbers[tops[:count]]


def _select(tree: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Each leaf's label. Those of one cluster of the tree share it, so the package labels one of each."""
    count, children = len(sizes), tree["child"]
    is_leaf = children < count
    repeats = np.where(is_leaf, sizes.take(children, mode="clip"), 1)
    stability = compute_stability(tree.repeat(repeats))  # point by point, so that sums round alike
    leaves = tree[is_leaf]
    _, firsts, groups = np.unique(leaves["parent"], return_index=True, return_inverse=True)
    shift = count - len(firsts)  # clusters are numbered on from the last leaf
    few = tree[np.concatenate([np.flatnonzero(~is_leaf), np.flatnonzero(is_leaf)[firsts]])]
    few["parent"] -= shift
    few["child"] -= shift
    few["child"][-len(firsts) :] = range(len(firsts))
    stability = {node - shift: value for node, value in stability.items()}
    labels = np.empty(count, dtype=np.intp)
    labels[leaves["child"]] = get_clusters(few, stability, max_cluster_size=sizes.sum())[0][groups]
    return labels


def _single_linkage(edges: np.ndarray) -> np.ndarray:
    """The sorted edges of a spanning tree as a linkage matrix. The package takes four times as long."""
    count = len(edges) + 1
    parents, sizes, lefts, rights = list(range(2 * count)), [1] * count, [], []
    for merged, left, right in zip(
        range(count, 2 * count - 1), *edges.T[:2].astype(int).tolist(), strict=True
    ):
        while (above := parents[left]) != left:
            parents[left], left = merged, above
        while (above := parents[right]) != right:
            parents[right], right = merged, above
        parents[left] = parents[right] = merged
        lefts.append(left)
        rights.append(right)
        sizes.append(sizes[left] + sizes[right])
    return np.column_stack([lefts, rights, edges[:, 2], sizes[count:]])
