"""What must hold for every stage, on ordinary and on awkward data."""

import nearfar
import numpy as np
import pytest
from helpers import STAGES, accuracy, blobs, geometry
from sklearn.preprocessing import scale

pytestmark = pytest.mark.filterwarnings("ignore:.*(n_components is|no class has)")

# How each stage is exercised, where its bare name will not do.
RECIPES = {name: name for name in STAGES} | {
    "alternate": "alternate(lsda,lmnn)",
    "tune": "tune(lge_mmc)",
    "two_sided": "two_sided(lda,width=3,height=3)",
    "resize": "resize(width=3)",
    "flip": "flip+lda",
    "clean": "clean+lda",
    "rbf": "rbf+lda",
}
del RECIPES["graphs"]  # It needs a function; see test_extensions.py.
FOR_PICTURES = {"resize", "illumination", "hog", "lbp", "flip", "two_sided"}
FOR_TABLES = [name for name in RECIPES if name not in FOR_PICTURES]
ITERATIVE = {"lmnn", "nca", "pairs", "triplets", "alternate", "auto"}
BALANCED = [
    name
    for name in FOR_TABLES
    if name in ("auto", "tune") or any(p["name"] == "balance" for p in STAGES[name]["parameters"])
]
# LLE maps each part of a disconnected graph to a point, and normalize discards length.
SEPARATING = [name for name in FOR_TABLES if name not in ("normalize", "lle")]

every_stage = pytest.mark.parametrize("name", RECIPES)
table_stages = pytest.mark.parametrize("name", FOR_TABLES)


def sample(name):
    X, y = blobs(90, 30 if name in FOR_PICTURES else 8, apart=0.6)
    return (X.reshape(-1, 6, 5) if name in FOR_PICTURES else X), y


def fit(name, X, y, **options):
    return nearfar.Recognizer(RECIPES[name], **options).fit(X, y)


def assert_same_geometry(name, first, second, tolerance=1e-6):
    # An optimiser amplifies rounding, though it ends near the same place.
    tolerance = max(tolerance, 0.03 if name in ITERATIVE else 1e-4 if name == "lle" else 0)
    assert np.abs(geometry(first) - geometry(second)).mean() < tolerance


@every_stage
@pytest.mark.parametrize(("factor", "offset"), [(1, 1e8), (1e-12, 0), (32, 0), (1e12, 0)])
def test_offsets_and_units_do_not_matter(name, factor, offset):
    if name == "normalize" and offset:
        pytest.skip("lengths are measured from the origin")
    X, y = sample(name)
    moved = X * factor + offset
    assert_same_geometry(name, fit(name, X, y).transform(X), fit(name, moved, y).transform(moved))


@every_stage
def test_row_order_and_label_names_do_not_matter(name):
    X, y = sample(name)
    order = np.random.default_rng(1).permutation(len(y))
    renamed = np.array(["z", "=1+1", "<b>"])[y]
    assert_same_geometry(
        name, fit(name, X, y).transform(X), fit(name, X[order], renamed[order]).transform(X)
    )


@every_stage
def test_type_and_layout_do_not_matter(name):
    X, y = sample(name)
    pixels = np.clip(X * 25 + 128, 0, 255).astype(np.uint8)
    expected = fit(name, pixels, y).transform(pixels)
    offset = 0 if name == "normalize" else 1e4
    for same in (
        np.asfortranarray(pixels, float),
        pixels.astype(int),
        pixels.astype("f4") + offset,
    ):
        assert_same_geometry(name, expected, fit(name, same, y).transform(same), 1e-4)


@every_stage
def test_a_saved_model_is_the_same_model_on_any_threads(name, tmp_path):
    X, y = sample(name)
    X, y = np.concatenate([X + step * np.roll(X, step, 0) / 9 for step in range(4)]), np.tile(y, 4)
    for threads in (1, 3):
        model = fit(name, X, y, n_jobs=threads)
        model.save(tmp_path / str(threads))
    assert (tmp_path / "1").read_bytes() == (tmp_path / "3").read_bytes()
    loaded = nearfar.load(tmp_path / "1")
    np.testing.assert_array_equal(loaded.transform(X), model.transform(X))
    np.testing.assert_array_equal(loaded.predict(X), model.predict(X))


@every_stage
def test_the_resolved_recipe_can_be_pasted(name):
    X, y = sample(name)
    model = fit(name, X, y)
    pasted = nearfar.Recognizer(model.recipe_).fit(X, y)
    np.testing.assert_allclose(pasted.transform(X), model.transform(X), atol=1e-8)


@table_stages
def test_constant_columns_do_not_matter(name):
    X, y = sample(name)
    constant = 0 if name == "normalize" else 7.3
    padded = np.column_stack([np.zeros(len(y)), X, np.full(len(y), constant)])
    assert_same_geometry(name, fit(name, X, y).transform(X), fit(name, padded, y).transform(padded))


@every_stage
def test_small_classes_are_finite_and_harm_no_other(name):
    X, y = sample(name)
    for labels in (np.arange(90) // 2, np.arange(90) // 3, np.arange(90)):
        assert np.isfinite(fit(name, X, labels).transform(X)).all()
    alone = fit(name, X[:60], y[:60]).score(X[61:], y[61:])
    assert fit(name, X[:61], [*y[:60], 9]).score(X[61:], y[61:]) >= alone - 0.2


@pytest.mark.parametrize("name", SEPARATING)
def test_classes_without_spread_are_separated(name):
    model = fit(name, [[0], [1], [1]], [0, 1, 1])
    assert model.predict([[0], [1], [0.1], [0.9]]).tolist() == [0, 1, 0, 1]


@every_stage
def test_duplicates_and_ties_are_finite_and_repeatable(name):
    X, y = sample(name)
    X, y = np.concatenate([X.round()] * 3), np.concatenate([y, y, np.roll(y, 1)])
    first, second = (fit(name, X, y).transform(X) for _ in range(2))
    assert np.isfinite(first).all()
    np.testing.assert_array_equal(first, second)


def awkward(kind):
    if kind == "collinear":
        X, y = blobs(150, 5, 3, apart=1.5)
        return np.hstack([X, X @ np.random.default_rng(0).normal(size=(5, 12)) / 2]), y, 25
    if kind == "far apart":
        return *blobs(150, 6, 5, apart=1e3), 15
    if kind == "unequal":
        X, y = blobs(900, 6, 3, apart=2)
        keep = (y == 0) | (np.arange(900) < 24)
        return X[keep], y[keep], None
    return *blobs(100, 150, 5, apart=0.6), {"wide": 6, "one each": 1}[kind]


@pytest.mark.parametrize("kind", ["collinear", "wide", "one each", "far apart", "unequal"])
@pytest.mark.parametrize("name", SEPARATING)
def test_awkward_shapes_cost_little_against_raw(name, kind):
    if (name, kind) == ("standardize", "one each"):
        pytest.skip("by its definition it divides by spreads, which five rows cannot estimate")
    X, y, size = awkward(kind)
    options = {"train_per_class": size, "splits": 4} if size else {}
    assert accuracy(RECIPES[name], X, y, **options) >= accuracy("raw", X, y, **options) - 6


@pytest.mark.parametrize("name", BALANCED)
def test_unlike_units_and_a_timestamp_cost_little(name, wine):
    X, y = wine
    stamped = np.column_stack([X, 1.7e9 + np.random.default_rng(0).uniform(0, 3e7, len(y))])
    scores = [
        accuracy(RECIPES[name], rows, y, train_per_class=30) for rows in (scale(X), X, stamped)
    ]
    assert min(scores[1:]) >= scores[0] - 10


@pytest.mark.parametrize(
    "name", [n for n in FOR_TABLES if hasattr(nearfar, n.upper().replace("_", ""))]
)
def test_components_beyond_the_rank_are_a_warning_and_beyond_the_columns_an_error(name):
    X, y = blobs(6, 10, 2)
    with pytest.warns(UserWarning, match="n_components is 9, but the data gives only"):
        assert nearfar.Recipe(f"{name}(n_components=9)").fit(X, y).n_components_ == (
            1 if name == "lda" else 5
        )
    with pytest.raises(ValueError, match="n_components is 11, but the data has only 10"):
        nearfar.Recipe(f"{name}(n_components=11)").fit(X, y)


@every_stage
@pytest.mark.parametrize(
    ("value", "cause"), [(np.nan, "NaN"), (np.inf, "infinity"), (1e200, "limit")]
)
def test_unusable_values_are_named(name, value, cause):
    X, y = sample(name)
    X.reshape(len(X), -1)[4, 2] = value
    with pytest.raises(ValueError, match=f"row 5, column 3: .*{cause}"):
        fit(name, X, y)


@every_stage
def test_degenerate_input_is_finite_or_a_clear_error(name):
    X, y = sample(name)
    for rows, labels in [
        (0 * X + 3, y),
        (X[:1], y[:1]),
        (X, 0 * y),
        (X[:2], y[:2]),
        (X * 1e-200, y),
    ]:
        try:
            assert np.isfinite(fit(name, rows, labels).transform(X)).all()
        except ValueError as error:
            assert any(cause in str(error) for cause in ("are the same", "1 sample", "one class"))


@pytest.mark.parametrize("name", ["lmmde", "lge_mmc", "mmc"])
def test_repeated_rows_do_not_vouch_for_each_other(name, digits):
    X, y = digits[0][:1200], digits[1][:1200] % 2
    once, twice = (
        fit(name, np.tile(X[:600], (n, 1)), np.tile(y[:600], n)).score(X[600:], y[600:])
        for n in (1, 2)
    )
    assert twice > once - 0.03
