"""Points whose columns have names."""

import csv
from collections.abc import Iterator

import numpy as np
import pandas as pd
import pytest
from kit import CAR, command_line, random_network

import eqtree

POINTS = np.array([[-0.5, 0.01], [0.05, -0.06], [0.02, 0.03]])
POSITION, VELOCITY = POINTS.T


@pytest.fixture(scope="module")
def labelled() -> Iterator[eqtree.Tree]:
    with eqtree.build(CAR, 'input cart_position "pos (m)"\ninput velocity') as tree:
        yield tree


@pytest.mark.parametrize(
    "first, second",
    [("cart_position", "velocity"), ("Cart Position", " VELOCITY"), ("pos (m)", "x1"), ("X_0", "X_1")],
)
def test_columns_go_by_name_as_in_the_command(labelled: eqtree.Tree, first: str, second: str) -> None:
    frame = pd.DataFrame({"note": list("abc"), second: VELOCITY, "reward": np.nan, first: POSITION})
    np.testing.assert_array_equal(labelled.predict(frame), labelled.predict(POINTS), strict=True)
    labelled.save("tree.eqt")
    frame.to_csv("points.csv")
    printed = csv.DictReader(command_line("eval", "tree.eqt", "points.csv").stdout.splitlines())
    assert labelled.predict(frame)[:, 0].tolist() == [float(row["y0"]) for row in printed]


def test_rows_and_other_tables(car: eqtree.Tree) -> None:
    frame = pd.DataFrame({"velocity": VELOCITY, "note": "a", "position": POSITION})
    assert car.contains(frame).tolist() == [True] * 3
    assert car.predict(frame[:0]).shape == (0, 1)
    np.testing.assert_array_equal(car.predict(frame.iloc[1]), car.predict(POINTS[1]), strict=True)
    assert car.explain(frame.iloc[1]) == car.explain(frame[1:2]) == car.explain(POINTS[1])

    class Columns(dict[str, object]):
        columns = property(list)

    for table in (frame.to_records(), Columns(velocity=VELOCITY, position=POSITION), pd.DataFrame(POINTS)):
        np.testing.assert_array_equal(car.predict(table), car.predict(POINTS), strict=True)


def test_each_row_is_one_point(car: eqtree.Tree) -> None:
    column = pd.DataFrame({"position": [-0.5, 0.01]})
    for short in (column, column["position"]):
        with pytest.raises(eqtree.InputError, match="the input velocity is missing"):
            car.predict(short)
    with pytest.raises(eqtree.InputError, match="rows have 1"):
        car.predict(pd.DataFrame([-0.5, 0.01]))
    path, forward = random_network(1, 4, 1)
    tree = eqtree.build(path, "input position")
    for points in (column, column["position"]):
        np.testing.assert_allclose(tree.predict(points), forward(column.to_numpy()), strict=True)


@pytest.mark.parametrize(
    "columns, message",
    [
        (["a", "b"], "the inputs position, velocity are missing"),
        ([1, 0], "the inputs position, velocity are missing"),
        (["position", "velocity", "position"], r"both .* \(column 1\) and .* \(column 3\) may mean position"),
    ],
)
def test_bad_columns(car: eqtree.Tree, columns: list[object], message: str) -> None:
    with pytest.raises(eqtree.InputError, match=message):
        car.predict(pd.DataFrame(np.zeros((2, len(columns))), columns=columns))
    assert car.contains(POINTS).all()


def test_each_column_keeps_its_type() -> None:
    tree = eqtree.build(CAR, "input a in {0.1, 0.2}\ninput b in {0.123456789012}")
    frame = pd.DataFrame({"b": [0.123456789012], "a": np.float32([0.1])})
    assert tree.contains(frame).all() and not tree.contains(frame.astype(float)).any()
    with pytest.raises(eqtree.InputError, match="the column 'b' holds NaN"):
        tree.predict(frame.assign(b=np.nan))


def test_nullable_columns_and_dicts(car: eqtree.Tree) -> None:
    frame = pd.DataFrame({"velocity": VELOCITY, "position": POSITION, "note": "a"})
    nullable = frame.astype({"velocity": "Float32", "position": "Float64"})
    for table in (nullable, frame.astype(object), frame.to_dict("list")):
        np.testing.assert_array_equal(car.predict(table), car.predict(POINTS), strict=True)
    assert car.predict(nullable.iloc[0]) == car.predict({"velocity": 0.01, "position": -0.5}) == car.predict(POINTS[0])
    assert car.contains(pd.DataFrame({"position": pd.array([0, 1], "Int64"), "velocity": 0})).tolist() == [True, False]


def test_a_nan_names_its_row_and_column(car: eqtree.Tree) -> None:
    frame = pd.DataFrame({"position": 0, "velocity": pd.array([0, None], "Float64")}, index=["first", "second"])
    with pytest.raises(eqtree.InputError, match="the column 'velocity' holds NaN in row second"):
        car.predict(frame)
    with pytest.raises(eqtree.InputError, match=r"row 2 holds infinity in column 1 \(velocity\)"):
        car.predict([[0, 0], [0, 0], [0, np.inf]])
