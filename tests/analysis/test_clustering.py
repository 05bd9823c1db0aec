import hdbscan
import numpy as np
import pytest

from itinerant.analysis.clustering import cluster


@pytest.mark.parametrize("columns", [1, 2, 4, 7, 8, 12])
@pytest.mark.parametrize("grain", [1e-12, 0.3, 3])  # coarse values give tied distances and identical rows
def test_labels_are_those_of_the_packages_own_estimator(columns, grain):
    estimator = hdbscan.HDBSCAN(min_cluster_size=15, min_samples=5, algorithm="prims_kdtree")
    counts = set()
    for seed in range(12):
        rng = np.random.default_rng(seed)
        centres = rng.normal(0, 4, (1 + seed % 6, columns))
        points = rng.choice(centres, 50 + 30 * seed)
        points = np.round((points + rng.normal(size=points.shape)) / grain) * grain
        labels = cluster(points)
        assert labels.tolist() == estimator.fit_predict(points).tolist()
        counts.add(labels.max())
    assert len(counts) > 2
