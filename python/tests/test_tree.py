import concurrent.futures
import json
import math
import multiprocessing
import pickle
import re
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from kit import CAR, CAR_DOMAIN, ROOT, command_line, endless_network, file_of, random_network

import eqtree
from eqtree._wording import reword

SQUARE = [(-1, 1), (-1, 1)]


def test_build_writes_the_file_of_the_command_line(car):
    assert command_line("build", CAR, CAR_DOMAIN, "-o", "car.eqt").returncode == 0
    assert file_of(car) == Path("car.eqt").read_bytes()
    assert (car.leaves, car.nodes, car.depth) == (52, 103, 9)
    assert (car.inputs, car.outputs, car.actions) == (("position", "velocity"), ("force",), None)


def test_invariants_are_paths_text_or_lists(car):
    Path("my car.inv").write_text(CAR_DOMAIN.read_text())
    for invariants in (str(CAR_DOMAIN), "my car.inv", CAR_DOMAIN.read_text(), [CAR_DOMAIN, "assert force < 1"]):
        assert file_of(eqtree.build(CAR, invariants)) == file_of(car)
    narrow = eqtree.build(CAR, CAR_DOMAIN, assume=["velocity > 0"], fix={"position": np.float32(-0.3)})
    assert narrow.contains([[-0.3, 0.01], [-0.3, 0], [-0.4, 0.01]]).tolist() == [True, False, False]


def test_predict_is_the_network_in_every_shape():
    path, forward = random_network(4, 6, 3)
    x = np.random.default_rng(0).normal(size=(3, 3000, 4))
    tree = eqtree.build(path)
    for points in (x, x[0], x[0, 0], x[0, :0], x[:, ::7], np.asfortranarray(x[1]), x[0].astype(">f8"), x.astype(int)):
        np.testing.assert_allclose(tree.predict(points), forward(points), atol=1e-12, strict=True)
    np.testing.assert_array_equal(tree.predict(x[0].reshape(-1, 2, 2)), tree.predict(x[0]))
    chooser = eqtree.build(path, final="argmax")
    np.testing.assert_array_equal(chooser.predict(x), forward(x).argmax(-1), strict=True)
    assert isinstance(chooser.predict(x[0, 0].tolist()), np.integer)


def test_one_input():
    path, forward = random_network(1, 4, 1)
    tree = eqtree.build(path)
    np.testing.assert_allclose(tree.predict(0.5), forward(np.array([0.5])), strict=True)
    np.testing.assert_allclose(tree.predict([[0.5], [1]]), forward(np.array([[0.5], [1]])), strict=True)


@pytest.mark.parametrize(
    "bad", [[1, 2, 3], 1.0, [0, math.nan], [0, math.inf], ["0", "0"], [0, 1j], np.zeros((2, 1, 3))]
)
def test_bad_points(car, bad):
    with pytest.raises(eqtree.InputError):
        car.predict(bad)


def test_outside_the_network_answers_with_a_warning(car):
    with pytest.warns(eqtree.EngineWarning, match="outside") as caught:
        assert car.predict([5, 0]) == eqtree.build(CAR).predict([5, 0])
    assert caught[0].filename == __file__
    assert car.explain([5, 0]).region is None


def test_a_float_means_its_own_shortest_decimal():
    tree = eqtree.build(CAR, "input a in {0, 0.1, 0.2}\ninput b in (0, 1)")
    single = np.float32([0.1, 0.3])
    assert tree.predict(single) == tree.predict([0.1, 0.3])
    assert not tree.contains(single.astype(float))
    assert not tree.contains(np.float32([0.1, 1]))


@pytest.mark.parametrize("bound", [1.2, 0.7, 0.07, math.pi, 1 / 3, 1e-30, 123456789.0])
def test_a_point_clipped_in_float32_is_inside(bound):
    high = np.float32([bound, bound])
    corners = np.array([high, -high, high * np.float32([1, -1])])
    box = eqtree.build(CAR, SimpleNamespace(low=-high, high=high))
    assert box.contains(corners.astype(float)).all()
    for tree in (box, eqtree.build(CAR, box=[(-bound, bound)] * 2)):
        assert tree.contains(corners).all()
        assert tree.explain(corners[0]).region is not None
        assert not tree.contains(np.nextafter(corners, 2 * corners)).any()


def holds(region, x):
    return all((np.dot(rule.w, x) + rule.b > 0) == rule.then for rule in region.rules)


def test_explain(car):
    x = [-0.5, 0.01]
    why = car.explain(x)
    assert why.outputs == tuple(car.predict(x))
    assert why.region.rules and holds(why.region, x)
    np.testing.assert_allclose(np.dot(why.region.w, x) + why.region.b, why.outputs)
    assert "then force = " in str(why)


def test_regions(car):
    regions = car.regions()
    assert len(regions) == car.leaves and len(car.regions(limit=3)) == 3
    for region in regions:
        assert holds(region, region.point)
        assert all(low <= v <= high for v, (low, high) in zip(region.point, region.bounds, strict=True))
        assert region.ranges[0][0] <= car.predict(region.point)[0] <= region.ranges[0][1]
    x = [-0.5, 0.01]
    (mine,) = (region for region in regions if holds(region, x))
    assert mine.w == car.explain(x).region.w
    assert [region.w for region in car.regions(where="position == -0.5 and velocity == 0.01")] == [mine.w]


def test_check(car):
    assert car.check()
    assert car.check(model=CAR)
    wider = car.check(box=[(-50, 50), (-50, 50)])
    assert not wider and not car.contains([float(v) for v in wider.counterexample])
    other = car.check(model=random_network(2, 8, 8, 1)[0])
    assert not other and other.mismatch


def test_verify(car):
    assert eqtree.verify(CAR, [CAR_DOMAIN, ROOT / "examples/mountaincar/momentum.inv"])
    result = eqtree.verify(car, asserts=["force < 1", "force < 0"])
    assert not result and [a.verdict for a in result.asserts] == ["holds", "violated"]
    assert car.predict(result.counterexample.inputs) >= 0
    point = eqtree.verify(car, asserts="3 * position != 1").counterexample
    assert point.exact[0] == Fraction(1, 3)
    with pytest.warns(eqtree.EngineWarning, match="vacuously"):
        assert eqtree.verify(car, asserts="position > 5 -> force > 9").asserts[0].vacuous


def test_unknown_is_not_true():
    result = eqtree.verify(endless_network(), box=[(-1, 1)] * 12, asserts="y0 < 3", timeout=1e-6)
    assert result.verdict == "unknown" and not result and result.asserts[0].reason


def test_reach(car):
    force = eqtree.reach(car).outputs["force"]
    np.testing.assert_allclose(car.predict([force.argmin, force.argmax])[:, 0], [force.min, force.max])
    (term,) = eqtree.reach(CAR, assume="x0 > 1", of="2 * x0").outputs.values()
    assert (term.min, term.min_attained, term.max) == (2, False, math.inf)
    path, forward = random_network(2, 8, 3)
    actions = eqtree.reach(path, box=SQUARE, final="argmax").actions
    assert actions and all(forward(np.array(x))[a] > forward(np.array(x)).max() - 1e-9 for a, x in actions.items())


def test_export(car):
    assert len(json.loads(car.export(format="json"))["nodes"]) == car.nodes
    assert "... 51 leaves" in car.export(max_depth=1)
    car.export("-car.svg")
    assert "<svg" in Path("-car.svg").read_text()
    assert "<html" in car.export(format="html").lower()


def test_a_notebook_shows_users_text_as_text():
    page = eqtree.build(CAR, 'input a "<script>" in [0, 1]\ninput b')._repr_html_()
    assert "data:image/svg+xml" in page and "&lt;script&gt;" in page and "<script>" not in page


def test_save_load_and_pickle(car):
    eqtree.build(CAR, CAR_DOMAIN, output="car.eqt")
    loaded = eqtree.load("car.eqt")
    Path("car.eqt").write_text("overwritten")
    for tree in (loaded, pickle.loads(pickle.dumps(car))):
        assert file_of(tree) == file_of(car) and tree.predict([0, 0]) == car.predict([0, 0])
    with pytest.raises(eqtree.InputError, match="car.eqt"):
        eqtree.Tree.load("car.eqt")
    with pytest.raises(eqtree.NoAnswerError, match="cannot write"):
        car.save("absent/car.eqt")
    loaded.close()
    with pytest.raises(eqtree.InputError, match="closed"):
        loaded.predict([0, 0])


@pytest.mark.filterwarnings("ignore:.*fork")
def test_threads_and_forks_get_their_own_answers(car):
    x = np.random.default_rng(0).uniform([-1.2, -0.07], [0.6, 0.07], size=(200, 2))
    expected = car.predict(x)

    def drive():
        np.testing.assert_array_equal([car.predict(point) for point in x], expected)

    child = multiprocessing.get_context("fork").Process(target=drive)
    child.start()
    with concurrent.futures.ThreadPoolExecutor() as pool:
        for future in [pool.submit(drive) for _ in range(3)]:
            future.result()
    child.join()
    assert child.exitcode == 0
    drive()


@pytest.mark.parametrize(
    ("arguments", "options", "kind"),
    [
        (["absent.onnx"], {}, eqtree.InputError),
        ([CAR, "no such.inv"], {}, eqtree.InputError),
        ([CAR], {"assume": "x0 > 1 and x0 < 0"}, eqtree.InputError),
        ([CAR], {"max_leaves": 3}, eqtree.NoAnswerError),
    ],
)
def test_errors_have_the_engines_message(arguments, options, kind):
    printed = command_line("build", *arguments, *(f"--{k.replace('_', '-')}={v}" for k, v in options.items()))
    with pytest.raises(kind) as caught:
        eqtree.build(*arguments, **options)
    assert f"eqtree: {caught.value}\n" == reword(printed.stderr) and "--" not in str(caught.value)


def test_errors_in_text_and_keywords():
    with pytest.raises(eqtree.InputError, match=r"^invariants:2:8: "):
        eqtree.build(CAR, "\nassume nothing > 0")
    with pytest.raises(TypeError, match="tiemout"):
        eqtree.build(CAR, tiemout=1)
    with pytest.raises(TypeError, match="not int"):
        eqtree.build(3)
    with pytest.raises(eqtree.InputError, match="executor"):
        eqtree.build(CAR, parts=4)


def test_the_manuals_first_example_runs(capsys):
    Path("examples").symlink_to(ROOT / "examples")
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)[1], {})  # noqa: S102
    assert "holds" in capsys.readouterr().out


def test_each_call_that_reads_a_model_logs_what_it_assumed_once(caplog: pytest.LogCaptureFixture) -> None:
    path, _ = random_network(2, 4, 1)
    tree = eqtree.build(path, output="tree.eqt")
    notes = [f"assumed: {note}" for note in tree.assumed]
    assert "relu" in notes[0] and caplog.messages == notes
    for call in (
        lambda: eqtree.build(path),
        lambda: eqtree.load("tree.eqt"),
        lambda: eqtree.verify(path, asserts="true"),
        lambda: eqtree.reach(tree, box=SQUARE),
        lambda: tree.check(model=path),
    ):
        caplog.clear()
        assert call().assumed == tree.assumed and caplog.messages == notes
    caplog.clear()
    eqtree.build(CAR).predict([0, 0])
    tree.export()
    assert not caplog.messages


def test_input_statistics() -> None:
    path, forward = random_network(2, 4, 1)
    mean, std, x = np.float32([0.1, -3]), [2, 0.5], np.random.default_rng(0).normal(size=(50, 2))
    tree = eqtree.build(path, input_mean=mean, input_std=std)
    np.testing.assert_allclose(tree.predict(x), forward((x - mean) / std), atol=1e-12)
    np.savez("beside.npz", **np.load(path), obs_mean=mean, obs_std=np.array(std))
    named = eqtree.build("beside.npz", input_mean="obs_mean", input_std="obs_std")
    np.testing.assert_array_equal(named.predict(x), tree.predict(x))
    plain = eqtree.build("beside.npz", input_mean="none", input_std="none")
    np.testing.assert_allclose(plain.predict(x), forward(x), atol=1e-12)
    assert tree.check(model=path, input_mean=mean, input_std=std) and not tree.check(model=path)
