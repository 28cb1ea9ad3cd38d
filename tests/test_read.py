"""Tables that are large enough to be read in many tiles, against pandas."""

import nearfar
import numpy as np
import pandas as pd
import pytest

ROWS = 3000


def mixed_frame(dtype):
    random = np.random.default_rng(0)
    scales = 10.0 ** random.integers(-6, 12, 21)
    frame = pd.DataFrame(random.normal(size=(ROWS, 21)) * scales, dtype=dtype).add_prefix("x")
    frame.insert(9, "label", random.choice(["cat", "dog", "007"], ROWS))
    frame.loc[[5, 1999, ROWS - 1], "x12"] = np.nan
    return frame


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("group_rows", [7, 1100, ROWS])
def test_parquet_in_any_row_groups(tmp_path, dtype, group_rows):
    frame, path = mixed_frame(dtype), tmp_path / "table.parquet"
    frame["list"] = list(np.arange(3.0 * ROWS, dtype=dtype).reshape(-1, 3) / 7)
    frame.to_parquet(path, row_group_size=group_rows)

    found, kept = nearfar.read(path, missing="drop", ignore_columns=["x3"]), frame.dropna()
    expected = np.c_[kept.drop(columns=["x3", "label", "list"]), np.stack(kept["list"])]
    np.testing.assert_array_equal(found.data, expected, strict=True)
    assert found.target.tolist() == kept["label"].tolist()
    with pytest.raises(ValueError, match='row 6, column "x12": the value is missing'):
        nearfar.read(path)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_an_infinity_in_a_complete_table_is_found(tmp_path, dtype):
    frame, path = mixed_frame(dtype).fillna(0), tmp_path / "table.parquet"
    frame.loc[2500, "x4"] = -np.inf
    frame.to_parquet(path, row_group_size=1100)
    with pytest.raises(ValueError, match='row 2501, column "x4": the value is infinite'):
        nearfar.read(path)
    assert len(nearfar.read(path, missing="drop").data) == ROWS - 1


@pytest.mark.parametrize("shape", [(1100, 21), (513, 8), (3, 1030)])
def test_column_major_arrays_become_rows(tmp_path, shape):
    X = np.random.default_rng(0).normal(size=shape)
    np.save(tmp_path / "array.npy", np.asfortranarray(X))
    np.testing.assert_array_equal(nearfar.read(tmp_path / "array.npy").data, X)


@pytest.mark.parametrize("preface", ["gain,5", ",".join(["note"] * 121)])
@pytest.mark.parametrize("lines", [0, 70])
def test_a_wide_table_is_found_below_a_long_preface(tmp_path, preface, lines):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 120))).add_prefix("x")
    text = frame.assign(label=["cat", "dog"] * 150).to_csv(index=False)
    (tmp_path / "table.csv").write_text(f"{preface}\n" * lines + text)
    np.testing.assert_array_equal(nearfar.read(tmp_path / "table.csv").data, frame)


def test_ragged_lists_that_add_up_are_not_taken_for_regular(tmp_path):
    lists = [[0.5, 1.5]] * ROWS
    lists[2100:2102] = [[0.5], [0.5, 1.5, 2.5]]
    pd.DataFrame({"x": lists}).to_parquet(tmp_path / "table.parquet")
    with pytest.raises(ValueError, match="the list in row 2102 is longer"):
        nearfar.read(tmp_path / "table.parquet")


@pytest.mark.parametrize("separator", [",", "\t", " "])
@pytest.mark.parametrize("digits", [None, "%.3f", "%.17f"])
def test_text_gives_the_nearest_double_of_every_cell(tmp_path, separator, digits):
    frame, path = pd.concat([mixed_frame("f8").dropna()] * 4), tmp_path / "table.txt"
    frame.to_csv(path, sep=separator, index=False, float_format=digits)
    cells = pd.read_csv(path, sep=separator, dtype=str).drop(columns="label")
    np.testing.assert_array_equal(nearfar.read(path).data, cells.map(float))
