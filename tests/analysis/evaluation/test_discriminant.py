import numpy as np
import pytest
from scipy.special import ndtr
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import roc_auc_score

from analysis.evaluation import discriminant


def sample(count, shifts, seed=0):
    diseased = np.arange(count) % 2 == 1
    noise = np.random.default_rng(seed).normal(size=(count, len(shifts)))
    return noise + np.outer(diseased, shifts), diseased


@pytest.mark.parametrize(
    ("control", "new_vessels", "printed"),
    [
        ((85000, 16000), (100000, 23000), 0.76),
        ((33200, 6200), (39000, 8900), 0.75),
        ((290.2, 4.2), (295.0, 5.2), 1.02),
    ],
    ids=["area", "perimeter", "curvature"],
)
def test_snr_gives_the_papers_rows(control, new_vessels, printed):
    assert discriminant.signal_to_noise(*control, *new_vessels) == pytest.approx(printed, abs=0.01)


@pytest.mark.parametrize(
    ("row", "rounding", "printed"),
    [
        ((13.0, 2.4, 15.1, 3.5), 0.05, 0.73),
        ((4073, 19, 4100, 25), 0.5, 1.17),
        ((5.57, 0.01, 5.58, 0.02), 0.005, 0.54),
        ((1.63, 0.08, 1.62, 0.09), 0.005, 0.05),
        ((1.56, 0.04, 1.58, 0.06), 0.005, 0.54),
    ],
    ids=["circularity", "moment", "entropy", "median", "global"],
)
def test_snr_gives_the_other_rows_within_the_rounding_of_their_inputs(row, rounding, printed):
    corners = np.array(np.meshgrid(*[(-rounding, rounding)] * 4)).reshape(4, -1).T
    possible = [discriminant.signal_to_noise(*inputs) for inputs in corners + row]
    assert min(possible) <= printed <= max(possible)


def test_normalised_features_have_zero_mean_and_unit_deviation():
    values = discriminant.normalise(np.array([[1.0, 7], [3, 7]]))
    assert values.tolist() == [[-1, 0], [1, 0]]


def test_the_discriminant_agrees_with_scikit_learns():
    values, diseased = sample(60, [1, 0.5, 0])
    values *= [1e5, 1, 1e-3]
    expected = LinearDiscriminantAnalysis().fit(values, diseased).decision_function(values)
    scores = discriminant.discriminant_scores(values, diseased)
    assert np.corrcoef(scores, expected)[0, 1] == pytest.approx(1)
    assert np.array_equal(scores > 0, expected > 0)


def test_leaving_one_out_equals_fitting_again():
    values, diseased = sample(15, [1, 0.5, 0])
    refitted = [
        discriminant.discriminant_scores(values[rest], diseased[rest], values[~rest])[0]
        for rest in ~np.eye(15, dtype=bool)
    ]
    assert discriminant.leave_one_out_scores(values, diseased) == pytest.approx(refitted)


def test_the_binormal_fit_recovers_two_normal_classes():
    values, diseased = sample(4000, [0])
    fitted = discriminant.fit_binormal(diseased, np.where(diseased, 2 + 2 * values.T, values.T)[0])
    assert (fitted.intercept, fitted.slope) == pytest.approx((1, 0.5), abs=0.06)
    assert fitted.area == pytest.approx(ndtr(2 / np.sqrt(5)), abs=0.015)


def test_separate_classes_have_an_area_of_one():
    values, diseased = sample(10, [50])
    assert discriminant.binormal_area(diseased, values[:, 0]) == 1


def test_selection_takes_the_telling_features_strongest_first():
    assert list(discriminant.forward_selection(*sample(2000, [0, 0.7, 0, 1.5]))) == [3, 1]


def test_on_noise_the_papers_figure_flatters_and_the_honest_one_does_not():
    flattering, honest = [], []
    for seed in range(8):
        values, diseased = sample(10, [0] * 8, seed)  # the paper's size
        flattering.append(max(discriminant.forward_selection(values, diseased).values()))
        scores, _ = discriminant.nested_scores(values, diseased, list("abcdefghij"))
        honest.append(roc_auc_score(diseased, scores))
    assert np.mean(flattering) > 0.85 and np.mean(honest) < 0.65


def test_copies_of_a_picture_are_scored_by_one_fold_only_if_they_are_one_persons():
    values, diseased = sample(10, [1, 1])
    values, diseased = np.tile(values, (4, 1)), np.tile(diseased, 4)

    def disagreement(people):
        scores, _ = discriminant.nested_scores(values, diseased, people)
        return np.ptp(scores.reshape(4, 10), axis=0).max()

    assert disagreement(list("abcdefghij") * 4) == 0
    assert disagreement([str(number) for number in range(40)]) > 0.01
