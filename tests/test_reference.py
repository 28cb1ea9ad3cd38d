"""Every method against an independent answer: the dense reference, or a peer."""

import nearfar
import numpy as np
import pytest
import reference
import scipy.optimize
import scipy.special
from helpers import blobs, geometry, reference_with_defaults
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA, KernelPCA
from sklearn.manifold import LocallyLinearEmbedding
from sklearn.neighbors import NeighborhoodComponentsAnalysis
from sklearn.preprocessing import StandardScaler, normalize

SHAPES = {"tall": (150, 9, 5), "wide": (40, 70, 5), "large": (1100, 20, 4)}
SHRUNK = ["lda", "lpp", "slpp", "npe", "udp", "cmvm", "mfa", "lde", "lfda", "lsda", "ladp"]
UNSUPERVISED = ["lpp", "npe", "udp"]
CASES = [(name, {}) for name in [*SHRUNK, "mmc", "lmmde", "lge_mmc"]] + [
    ("mmc", {"alpha": 3}),
    ("slpp", {"k": 3}),
    ("mfa", {"k_within": 2, "k_between": 7}),
    ("mfa", {"k_between": 5000}),
    ("lsda", {"k_within": 3, "k_between": 8, "alpha": 0.6}),
    ("ladp", {"alpha": 0.3}),
    ("lmmde", {"k": 9, "mu": 0.4}),
    ("lge_mmc", {"k_within": 2, "mu": 2, "form": "printed"}),
]


def fit(name, X, y, **parameters):
    if name not in UNSUPERVISED:
        parameters["balance"] = False
    return getattr(nearfar, name.upper().replace("_", ""))(**parameters).fit(X, y)


def assert_same_directions(model, expected):
    expected = expected[:, : model.n_components_].T
    largest = expected[np.arange(len(expected)), np.abs(expected).argmax(1)]
    expected = expected * np.sign(largest)[:, None]
    np.testing.assert_allclose(model.components_, expected, atol=1e-6 * np.abs(expected).max())


def principal(X):
    axes = reference.pca(X)
    return axes, (X - X.mean(0)) @ axes


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("name", "parameters"), CASES)
def test_spectral_stages_match_the_reference(name, parameters, shape):
    X, y = blobs(*SHAPES[shape], apart=0.4)
    axes, z = principal(X)
    parameters = parameters | ({"shrinkage": 0.1} if name in SHRUNK else {})
    expected = axes @ getattr(reference, name)(z, y, **parameters)
    assert_same_directions(fit(name, X, y, n_components=3, **parameters), expected)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("name", ["lda", "lpp", "lsda", "lfda", "ladp"])
def test_defaults_match_the_reference(name, shape):
    X, y = blobs(*SHAPES[shape], seed=1, apart=0.4)
    X[:, 0] *= 50
    directions, shrinkage = reference_with_defaults(name, X, y)

    model = getattr(nearfar, name.upper())().fit(X, y)
    assert float(model.recipe_.split("shrinkage=")[1].split(",")[0]) == pytest.approx(shrinkage)
    if shape != "wide":  # There, equal eigenvalues leave the later directions undetermined.
        assert model.n_components_ == reference.default_dimension(X @ directions, y)
    model.set_params(n_components=3).fit(X, y)
    assert_same_directions(model, directions)


@pytest.mark.parametrize("shape", SHAPES)
def test_pca_matches_the_reference_and_scikit_learn(shape):
    X, _ = blobs(*SHAPES[shape])
    for energy in (0.5, 0.9, 1.0):
        model, expected = nearfar.PCA(energy=energy).fit(X), reference.pca(X, energy)
        assert model.n_components_ == expected.shape[1]
        assert_same_directions(model, expected)
    ours, theirs = nearfar.PCA(5, whiten=True).fit(X), PCA(5, whiten=True, svd_solver="full").fit(X)
    np.testing.assert_allclose(ours.transform(X), theirs.transform(X), atol=1e-8)
    np.testing.assert_allclose(ours.eigenvalues_, theirs.explained_variance_)
    restored = theirs.inverse_transform(theirs.transform(X))
    np.testing.assert_allclose(ours.inverse_transform(ours.transform(X)), restored, atol=1e-8)


@pytest.mark.parametrize("fading", [1, 0.1, 0])
def test_few_axes_of_wide_data_match_the_svd(fading):
    """These are found by iteration, unless the variances are too nearly equal."""
    X = np.random.default_rng(0).normal(size=(700, 800)) / np.arange(1, 801) ** fading + 1e3
    ours, theirs = nearfar.PCA(4, whiten=True).fit(X), PCA(4, whiten=True, svd_solver="full").fit(X)
    np.testing.assert_allclose(ours.transform(X), theirs.transform(X), atol=1e-8)
    np.testing.assert_allclose(ours.eigenvalues_, theirs.explained_variance_, rtol=1e-10)


def test_few_axes_of_wide_data_stop_at_its_rank():
    random = np.random.default_rng(0)
    X = random.normal(size=(700, 2)) @ random.normal(size=(2, 800))
    with pytest.warns(UserWarning, match="only 2 directions"):
        assert nearfar.PCA(4).fit(X).n_components_ == 2


def test_collinear_columns_are_restricted_to_their_span():
    X, y = blobs(120, 6, 4)
    X = np.hstack([X, X[:, :3] @ np.arange(9.0).reshape(3, 3) / 9, np.ones((120, 1))])
    axes, z = principal(X)
    model = fit("lsda", X, y, shrinkage=0.2, n_components=4)
    assert_same_directions(model, axes @ reference.lsda(z, y, 0.2))


def test_large_single_precision_input_agrees_with_double():
    X, y = blobs(30_000, 400, 6)
    X = (X + 100).astype(np.float32)
    single, double = nearfar.LDA().fit(X, y), nearfar.LDA().fit(X.astype(float), y)
    scale = np.abs(double.components_).max()
    assert 0 < np.abs(single.components_ - double.components_).max() < 1e-4 * scale


def heat(z, graph, width=None):
    squared = reference.squared_distances(z, z)
    return graph * np.exp(-squared / (width or squared[graph > 0].mean()))


def preserving(z, w):
    return reference.unit(reference.ratio(z.T @ w @ z, reference.degree_scatter(z, w), 0.1))


@pytest.mark.parametrize("width", [None, 7.0])
def test_heat_weights_and_radius_graphs(width):
    X, y = blobs(120, 6, 4)
    (axes, z), same = principal(X), reference.same_class(y)
    options = {"weights": "heat", "width": width, "shrinkage": 0.1, "n_components": 3}

    def graph(k, allowed=None):
        return heat(z, reference.either(reference.nearest(z, k, allowed)), width)

    assert_same_directions(fit("lpp", X, y, **options), axes @ preserving(z, graph(5)))
    assert_same_directions(fit("slpp", X, y, **options), axes @ preserving(z, graph(120, same)))
    assert_same_directions(fit("slpp", X, y, k=4, **options), axes @ preserving(z, graph(4, same)))
    scatters = [reference.edge_scatter(z, w) for w in (graph(10, ~same), graph(5, same))]
    assert_same_directions(fit("lde", X, y, **options), axes @ reference.ratio(*scatters, 0.1))
    near = heat(z, (cdist(z, z) <= 2.5) - np.eye(120), width)
    assert_same_directions(fit("lpp", X, y, radius=2.5, **options), axes @ preserving(z, near))


def test_mutual_lsda():
    X, y = blobs(120, 6, 4)
    (axes, z), same = principal(X), reference.same_class(y)
    kin, rivals = reference.nearest(z, 10, same), reference.nearest(z, 5, ~same)
    expected = reference._sensitive(z, 1.0 * (kin & kin.T), 1.0 * (rivals & rivals.T), 0.1, 0.1)
    model = fit("lsda", X, y, mutual=True, shrinkage=0.1, n_components=3)
    assert_same_directions(model, axes @ expected)


def test_rca_whitens_within_chunklets():
    X, y = blobs(120, 6, 10)
    chunklets = np.where(np.arange(120) < 80, y, -1)
    model = nearfar.RCA(shrinkage=0, unlabelled=-1).fit(X, chunklets)
    within = reference.class_scatters(X[:80] - X[:80].mean(0), y[:80])[1]
    np.testing.assert_allclose(model.get_mahalanobis_matrix(), np.linalg.inv(within), atol=1e-9)


def test_lle_places_samples_as_scikit_learn_does():
    X, _ = blobs(140, 5, apart=0.3)
    ours = nearfar.LLE(3, k=8).fit(X[:100])
    theirs = LocallyLinearEmbedding(n_neighbors=8, n_components=3, eigen_solver="dense").fit(
        X[:100]
    )
    np.testing.assert_allclose(
        geometry(ours.transform(X)), geometry(theirs.transform(X)), atol=1e-5
    )


def test_standardize_and_normalize_match_scikit_learn():
    X, _ = blobs()
    for stage, expected in [
        ("standardize", StandardScaler().fit_transform(X)),
        ("normalize", normalize(X)),
    ]:
        np.testing.assert_allclose(nearfar.Recipe(stage).fit_transform(X), expected)


@pytest.mark.parametrize(("rows", "k", "push"), [(90, 3, 0.5), (900, 2, 0.8), (60, 20, 0.3)])
@pytest.mark.parametrize("steps", [0, 7, 100])
def test_lmnn_reports_the_loss_over_every_rival(rows, k, push, steps):
    X, y = blobs(rows, 6, 4, apart=0.7)
    model = fit("lmnn", X, y, k=k, push=push, regularization=0, max_iter=steps)
    loss, _ = reference.lmnn_objective(model.components_.T, X, y, k, push)
    assert model.loss_history_[-1] == pytest.approx(loss, rel=1e-9)
    assert (np.diff(model.loss_history_) <= 0).all()


def test_lmnn_reaches_the_minimum_of_a_dense_optimiser():
    X, y = blobs(120, 5, 3, apart=0.7)

    def objective(flat):
        loss, gradient = reference.lmnn_objective(flat.reshape(5, 5), X, y)
        return loss, gradient.ravel()

    best = scipy.optimize.minimize(objective, np.eye(5).ravel(), jac=True, method="L-BFGS-B").fun
    assert fit("lmnn", X, y, regularization=0).loss_history_[-1] < 1.005 * best


def expected_errors(embedded, y):
    squared = cdist(embedded, embedded, "sqeuclidean") + np.diag(np.full(len(y), np.inf))
    return len(y) - (scipy.special.softmax(-squared, axis=1) * reference.same_class(y)).sum()


@pytest.mark.parametrize("rows", [150, 1200])
def test_nca_reports_its_objective_and_matches_scikit_learn(rows):
    X, y = blobs(rows, 6, 4, apart=0.7)
    model = fit("nca", X, y, regularization=0)
    errors = expected_errors(model.transform(X), y)
    assert model.loss_history_[-1] == pytest.approx(errors, rel=1e-9 if rows < 400 else 1e-2)
    peer = NeighborhoodComponentsAnalysis().fit_transform(X, y)
    assert errors < expected_errors(peer, y) + 0.02 * rows


def test_rbf_with_every_landmark_is_the_exact_kernel_method():
    X, y = blobs(100, 5, 3)
    exact = KernelPCA(kernel="rbf", gamma=1 / 6).fit(X[:70])
    ours = nearfar.Recipe("rbf(width=6)+pca(n_components=4)").fit(X[:70])
    np.testing.assert_allclose(
        np.abs(ours.transform(X)), np.abs(exact.transform(X)[:, :4]), atol=1e-7
    )

    expected = exact.transform(X) @ reference.lda(exact.transform(X[:70]), y[:70], 0.1)
    ours = nearfar.Recipe("rbf(width=6)+lda(shrinkage=0.1)").fit(X[:70], y[:70])
    np.testing.assert_allclose(np.abs(ours.transform(X)), np.abs(expected), atol=1e-6)


@pytest.mark.parametrize("k", [1, 3, 4])
def test_voting_matches_the_reference(k):
    X, y = blobs(400, 4, 6, apart=0.5)
    predicted = nearfar.Recognizer("raw", k=k).fit(X[:200], y[:200]).predict(X[200:])
    np.testing.assert_array_equal(predicted, reference.predict(X[:200], y[:200], X[200:], k))


@pytest.mark.parametrize("stray", [1, 1e8, 1e30])
def test_neighbours_are_exact_among_long_rows_with_a_stray(stray):
    X = np.random.default_rng(0).normal(size=(160, 300))
    X[[1, 140]] *= stray
    rows = nearfar.neighbors(X[:130], X[130:], k=5)[1]
    np.testing.assert_array_equal(
        rows, np.argsort(cdist(X[130:], X[:130]), 1, kind="stable")[:, :5]
    )


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e70])
@pytest.mark.parametrize("row", [0, 1])
@pytest.mark.parametrize("columns", [300, 5000])
def test_a_bad_value_among_long_rows_is_named(value, row, columns):
    X = np.random.default_rng(0).normal(size=(130, columns))
    X[row, 7] = value
    with pytest.raises(ValueError, match=f"gallery: row {row + 1}, column 8"):
        nearfar.neighbors(X, X[50:])
    with pytest.raises(ValueError, match=f"queries: row {row + 1}, column 8"):
        nearfar.neighbors(X[50:], X)


@pytest.mark.parametrize("rows", [30, 38, 40, 41])
def test_pca_equals_the_svd_when_nearly_square(rows):
    X = np.random.default_rng(0).normal(size=(rows, 40))
    found, axes = nearfar.PCA().fit(X).components_, np.linalg.svd(X - X.mean(0))[2]
    np.testing.assert_allclose(np.abs(found), np.abs(axes[: rows - 1]), atol=1e-8)


@pytest.mark.parametrize("offset", [0, 1e9])
def test_neighbours_are_exact_in_any_batch(offset):
    X = np.random.default_rng(0).integers(0, 4, (3000, 12)) * (2.0 ** -np.arange(12)) + offset
    distances, rows = nearfar.neighbors(X[:2000], X[2000:], k=7)
    exact = cdist(X[2000:], X[:2000])
    np.testing.assert_array_equal(rows, np.argsort(exact, 1, kind="stable")[:, :7])
    np.testing.assert_allclose(distances, np.take_along_axis(exact, rows, 1))
    index = nearfar.NeighborIndex(X[:2000])
    for query in range(0, 1000, 97):
        probe = X[None, 2000 + query]
        np.testing.assert_array_equal(index.search(probe, 7)[1][0], rows[query])
        np.testing.assert_array_equal(nearfar.neighbors(X[:2000], probe, 7)[1][0], rows[query])
