import numpy as np
import pytest
from scipy.stats import skew

from itinerant.analysis import paper_test as paper
from itinerant.analysis.paper_test import NOISE, paper_test
from itinerant.analysis.textbook_systems import coupled_maps


def blobs(labels, seed=0):
    centres = np.array([[0, 0], [10, 0], [0, 10]])
    return centres[labels] + np.random.default_rng(seed).normal(0, 0.1, (len(labels), 2))


def test_a_noise_row_ends_a_stay_and_is_not_one():
    labels = np.array([NOISE, 0, 0, NOISE, 0, 1, 1, 1, NOISE, NOISE, 2])
    assert paper.residence_times(labels).tolist() == [2, 1, 3, 1]


def test_skewness_is_scipys_except_where_that_is_undefined():
    stays = np.array([1, 1, 2, 3, 40])
    assert paper.skewness(stays) == pytest.approx(skew(stays))
    assert paper.skewness(np.array([1, 9])) == paper.skewness(np.array([4, 4, 4])) == 0


def test_local_exponent_of_exponential_growth_is_its_rate():
    exponent = paper.local_exponent(np.exp(0.03 * np.arange(100.0))[:, None])
    assert exponent == pytest.approx(np.full(79, 0.03))


def test_steps_of_length_zero_are_left_out_of_the_exponent():
    lengths = np.exp(0.03 * np.arange(99.0))
    lengths[[5, 40]] = 0
    test = paper_test(np.cumsum([0, *lengths]))
    assert np.flatnonzero(np.isnan(test.exponent)).tolist() == [5, 20, 40]
    assert (test.exponent_mean, test.exponent_sd, test.exponent_sign_changes) == pytest.approx((0.03, 0, 0))


def test_planted_ruins_and_stays_are_found():
    stays = [5, 7, 6, 200, 9, 12, 8, 10, 11]
    test = paper_test(blobs(np.repeat([0, 1, 2] * 3, stays)))
    assert test.n_ruins == 3
    assert test.residence_times.tolist() == stays
    assert test.summary()["residence_skewness"] == pytest.approx(skew(stays))
    assert test.passes


def test_equal_stays_fail_the_residence_indicator_alone():
    test = paper_test(blobs(np.repeat([0, 1] * 4, 40)))
    assert test.indicators == {"ruins": True, "residence": False, "exponent": True}
    assert not test.passes


def test_a_constant_series_is_one_ruin():
    test = paper_test(np.full((100, 3), 0.1))
    assert (test.n_ruins, test.passes) == (1, False)
    assert (test.exponent_mean, test.exponent_sd, test.exponent_sign_changes) == (0, 0, 0)


def test_textbook_itinerancy_fails():
    assert not paper_test(coupled_maps(3, 2.0, 0.2574)(400, np.random.default_rng(0))).passes


def test_a_long_series_is_clustered_through_a_sample_and_every_row_is_labelled(monkeypatch):
    monkeypatch.setattr(paper, "MAX_CLUSTERED_ROWS", 2000)
    stays = [1000, 7, 2500, 300, 600, 1]
    assert paper_test(blobs(np.repeat([0, 1, 2] * 2, stays))).residence_times.tolist() == stays


def test_too_few_rows():
    with pytest.raises(ValueError, match="at least 50 rows, and this has 49"):
        paper_test(np.arange(49))
