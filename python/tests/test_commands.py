"""The functions that stand for a command give its answers, with the user's names."""

import io
import json
import math
import os
import re
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from kit import CAR, CAR_DOMAIN, CHOICE, ROOT, command_line, endless_network, random_network

import eqtree


@pytest.fixture
def chooser():
    return random_network(2, 8, 3)


def test_the_version_is_the_engines():
    assert command_line("--version").stdout == f"eqtree {eqtree.__version__}\n"


def test_an_example_is_found_in_the_checkout():
    assert eqtree.info(eqtree.example("dqn.zip"), eqtree.example("car.inv")).actions == ("left", "coast", "right")


@pytest.mark.parametrize("name", ["absent", "../xor/xor.onnx", ""])
def test_only_the_tutorials_files_are_examples(name):
    with pytest.raises(eqtree.InputError, match="no example"):
        eqtree.example(name)


def test_info(car):
    model = eqtree.info(CAR, CAR_DOMAIN, estimate=True, points=[[0, 0], [0, 0], [-0.5, 0.01]])
    assert (model.kind, model.widths, model.inputs, model.leaves) == ("model", (2, 8, 8, 1), car.inputs, None)
    assert 20 < model.estimated_leaves < 150 and (model.points.count, model.points.regions) == (3, 2)
    with pytest.warns(eqtree.EngineWarning, match=r"^points: 1 point lies outside.* Rows: 1$"):
        assert eqtree.info(car, points=[[0, 0], [5, 0]]).leaves == 52


def test_a_draft_takes_its_names_from_a_table_and_builds():
    frame = pd.DataFrame({"note": "a", "speed": [-0.05, 0.02, 0.04], "lost": np.nan, "place": [-1, 0.1, 0.5]})
    text = eqtree.draft(CAR, frame, "car.inv", columns=["place", "speed"])
    assert Path("car.inv").read_text() == text and text.observed == ("place", "speed")
    assert "eqtree-" not in text and eqtree.build(CAR, text).contains(frame).all()
    with pytest.raises(eqtree.InputError, match="force=True"):
        eqtree.draft(CAR, output="car.inv")
    assert eqtree.draft(CAR, output="car.inv", force=True) == Path("car.inv").read_text() != text
    with pytest.raises(eqtree.InputError, match="'lost' holds NaN in row 0"):
        eqtree.draft(CAR, frame, columns=["place", "lost"])


def test_explain_needs_no_tree(chooser):
    path, forward = chooser
    tree, x = eqtree.build(path, CHOICE), {"b": 0.25, "a": -0.5}
    scores = forward(np.array([-0.5, 0.25]))
    for why in (eqtree.explain(path, x, CHOICE, scores=True), tree.explain(x, scores=True)):
        assert (why.action, why.action_name) == (scores.argmax(), tree.actions[scores.argmax()])
        assert why.scores == pytest.approx(dict(zip(tree.actions, scores, strict=True)))
        assert why.rules == tuple(rule for rule in why.region.rules if rule.text in repr(why))
    np.testing.assert_allclose(tree.scores([[-0.5, 0.25]] * 5000), [scores] * 5000)


def test_only_the_bounding_rules_are_shown(car):
    why = car.explain([-0.5, 0.01])
    assert len(why.rules) == 4 < len(why.region.rules)
    assert [rule.text in repr(why) for rule in why.region.rules] == [rule.bounding for rule in why.region.rules]


def test_no_input_within_the_nearest_distance_has_another_action(chooser):
    path, forward = chooser
    why = eqtree.explain(path, [-0.5, 0.25], CHOICE, nearest=True, unit={"b": 2, "a": 1})
    near = why.nearest
    assert near.units == {"a": 1, "b": 2} and 0 < near.distance <= near.seen < near.distance + 1e-3
    assert eqtree.explain(path, near.at.exact, CHOICE).action_name == near.action_name != why.action_name
    around = [-0.5, 0.25] + np.random.default_rng(0).uniform(-1, 1, (2000, 2)) * [1, 2] * near.distance
    assert (forward(around[(abs(around) <= 1).all(axis=1)]).argmax(axis=1) == why.action).all()


def test_fractions_stay_exact():
    third = "input a\ninput b\nassume 3 * a == 1"
    assert eqtree.explain(CAR, {"b": 0, "a": Fraction(1, 3)}, third).inside
    with pytest.warns(eqtree.EngineWarning, match="outside"):
        assert not eqtree.explain(CAR, [1 / 3, 0], third).inside


def test_evaluate_keeps_the_index(chooser):
    path, forward = chooser
    frame = pd.DataFrame({"b": [0.5, -0.5], "a": [0.1, 0.9]}, index=["first", "second"])
    table = eqtree.evaluate(path, frame, CHOICE, scores=True, nearest=True)
    scores = forward(frame[["a", "b"]].to_numpy())
    assert list(table.index) == list(frame.index) and table.inside.all()
    np.testing.assert_allclose(table[["score.left", "score.stay", "score.right"]], scores)
    assert table.action.cat.codes.tolist() == scores.argmax(axis=1).tolist()
    assert (table["nearest.action"] != table.action).all() and (table.distance > 0).all()


def test_recorded_float32s_mean_what_they_do_in_predict():
    corners = np.float32([[0.1, 0.1]] * 5000)  # more than a pipe holds
    assert eqtree.evaluate(CAR, corners, box=[(0, 0.099999999)] * 2).inside.all()


def test_the_table_of_regions_is_the_commands(car):
    car.save("car.eqt")
    printed = command_line("regions", "car.eqt", "--format", "csv", "--where", "force > 0").stdout
    expected = pd.read_csv(io.StringIO(printed), index_col="leaf").drop(columns=["reachable", "path"])
    table = eqtree.regions(car, where="force > 0")
    numbers = expected.select_dtypes("number").columns
    assert set(table.columns) == set(expected.columns) and len(numbers) == 14
    pd.testing.assert_frame_equal(table[numbers], expected[numbers])
    pd.testing.assert_frame_equal(table, car.regions(where="force > 0").to_frame())
    assert eqtree.regions(car, where="force > 9").empty and not eqtree.regions(car, limit=2).attrs["complete"]
    assert "region.rules" in eqtree.regions(CAR, "input rules in [0, 1]\ninput b in [0, 1]")


def test_results_name_their_actions(chooser):
    path, forward = chooser
    found = eqtree.verify(path, CHOICE, asserts="action == stay").counterexample
    assert found.action_name == ("left", "stay", "right")[found.action] != "stay" and found.action_name in repr(found)
    assert found.point == dict(zip("ab", found.inputs, strict=True))
    reached = eqtree.reach(path, CHOICE, box={"a": (0.1, 0.1001), "b": (0.1, 0.1001)})
    index = int(forward(np.array([0.1, 0.1])).argmax())
    assert list(reached.actions) == [index] and list(reached.examples) == [("left", "stay", "right")[index]]
    assert {*reached.never, *reached.examples} == {"left", "stay", "right"}
    assert eqtree.reach(path, CHOICE, of="a").never == ()


def test_a_reach_that_stops_keeps_what_it_proved():
    arguments = {"box": [(-1, 1)] * 12, "of": ["x0 + x1", "y0"], "timeout": 3, "workers": 1}
    path = random_network(12, 128, 128, 128, 1)[0]
    with pytest.raises(eqtree.NoAnswerError, match="timeout=3") as caught:
        eqtree.reach(path, **arguments)
    with pytest.warns(eqtree.EngineWarning, match="not complete"):
        returned = eqtree.reach(path, partial=True, **arguments)
    for result in (caught.value.partial, returned):
        assert not result.complete and repr(result).startswith("incomplete")
        assert (result.outputs["x0 + x1"].max, list(result.unfinished)) == (2, ["y0"])


def test_regions_that_stop_are_marked():
    with pytest.warns(eqtree.EngineWarning, match="not complete"):
        table = eqtree.regions(endless_network(), box=[(-1, 1)] * 12, timeout=3, workers=1, partial=True)
    assert table.attrs["complete"] is False


def test_diff(car, chooser):
    assert eqtree.diff(CAR, car).equal
    other = ROOT / "examples/mountaincar/climber.nnet"
    result = eqtree.diff(CAR, other, CAR_DOMAIN, points={"velocity": [0, 0.01], "position": 0.1})
    gap = result.outputs.loc["force"]
    one, two = (eqtree.explain(model, gap, CAR_DOMAIN).outputs[0] for model in (CAR, other))
    assert not result.equal and gap.seen == pytest.approx(abs(one - two)) and gap.seen <= gap.bound
    assert result.points.differing == 2
    path, _ = chooser
    assert eqtree.diff(path, path, CHOICE).equal
    # The model takes the names of the tree, also to read the points.
    leaf = eqtree.simplify(path, CHOICE, leaves=1)
    choices = eqtree.diff(path, leaf, final="argmax", points={"a": [0.5], "b": [0.5]})
    assert not choices.equal and choices.actions.query("occurs").other.nunique() == 1


def test_bench():
    table = eqtree.bench(CAR, CAR_DOMAIN, strategies=["vertex", "none"], runs=2, max_leaves=1000, plot="times.svg")
    done = table[table.status == "done"]
    assert done.groupby("invariants").leaves.max().to_dict() == {True: 52, False: 152} and len(done) == 4
    refused = table[table.strategy == "none"]
    assert refused.leaves.isna().all() and refused.note.str.contains("max_leaves=1_000").all()
    assert "<svg" in Path("times.svg").read_text()


def test_a_picture_is_drawn_in_each_format():
    picture = eqtree.plot(eqtree.build(CAR, CAR_DOMAIN), path="map.svg", axes=["velocity", "position"], title="Ours")
    assert "Ours" in Path("map.svg").read_text() and picture.details["axes"][0]["name"] == "velocity"
    picture.save("map.pdf")
    assert Path("map.pdf").read_bytes().startswith(b"%PDF") and picture._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(eqtree.InputError, match="names no format"):
        picture.save("map.gif")
    with pytest.raises(eqtree.InputError, match="unknown keyword sur_face"):
        eqtree.plot(CAR, CAR_DOMAIN, sur_face=True)


def test_a_picture_shows_asserts_and_scores(chooser):
    path, _ = chooser
    (judged,) = eqtree.plot(path, CHOICE, asserts="action == stay").details["asserts"]
    assert judged["verdict"] == "violated"
    assert eqtree.plot(path, CHOICE, scores=True, of=["right", "left"]).details["scores"] == ["right", "left"]


def test_a_picture_is_not_saved_from_files_that_changed():
    Path("box.inv").write_text("input a in [0, 1]\ninput b in [0, 1]")
    picture = eqtree.plot(CAR, "box.inv")
    Path("box.inv").write_text("input a in [0, 2]\ninput b in [0, 1]")
    with pytest.raises(eqtree.InputError, match="has changed"):
        picture.save("map.svg")
    assert not os.path.exists("map.svg")


def test_export_takes_other_names(car):
    assert "place" in car.export(invariants="input place\ninput speed", max_depth=2)
    car.export("slide.pdf", max_depth=2)
    assert Path("slide.pdf").read_bytes().startswith(b"%PDF")


def test_a_tree_has_the_statistics_of_its_build(car):
    printed = json.loads(command_line("build", CAR, CAR_DOMAIN, "-o", "car.eqt", "--json").stdout)
    assert (car.statistics.pruned_linear, car.statistics.full_nodes) == (printed["pruned_linear"], 131071)
    assert list(car.statistics.stages.values())[-1] == 52 and eqtree.load("car.eqt").statistics is None


def test_a_box_by_name(car):
    tree = eqtree.build(CAR, CAR_DOMAIN, box={"velocity": (0, math.inf)})
    assert tree.contains([[0, 0.07], [0, -0.01], [0, 0.08]]).tolist() == [True, False, False]
    with pytest.raises(eqtree.InputError, match="pair for velocity"):
        eqtree.build(CAR, CAR_DOMAIN, box={"velocity": 1})


# What shapes the command's own input and output, or has a place of its own in Python.
NO_KEYWORD = {"json", "csv", "at", "explain", "trace", "format", "assert"}
RENAMED = {("simulate", "from"): "starts", ("simulate", "output"): "return", ("bench", "strategy"): "strategies"}


@pytest.mark.parametrize(
    "command",
    ["bench", "build", "check", "diff", "draft", "eval", "info", "reach", "regions", "simplify", "simulate", "verify"],
)
def test_every_flag_has_its_keyword(command):
    function = {"check": eqtree.Tree.check, "eval": eqtree.evaluate}.get(command) or getattr(eqtree, command)
    keywords = {*function.__annotations__, *eqtree._arguments.ModelOptions.__annotations__}
    flags = set(re.findall(r"(?m)^ {2}(?:-\w,| {3}) --([\w-]+)", command_line("help", command).stdout)) - NO_KEYWORD
    assert len(flags) > 10
    assert not {RENAMED.get((command, flag), flag.replace("-", "_")) for flag in flags} - keywords
