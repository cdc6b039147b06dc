"""Closed loops: simulate, verify over time, and the tube."""

import io
import math

import numpy as np
import pandas as pd
import pytest
from kit import CHOICE, ROOT, command_line, random_network

import eqtree

PENDULUM = ROOT / "examples/pendulum/balancer.nnet", ROOT / "examples/pendulum/pendulum.inv"


def test_simulate_gives_the_commands_table():
    printed = command_line("simulate", *PENDULUM, "--steps", 5, "--runs", 3, "--seed", 7).stdout
    expected = pd.read_csv(io.StringIO(printed))
    table = eqtree.simulate(*PENDULUM, steps=5, runs=3, seed=7)
    pd.testing.assert_frame_equal(table, expected, check_dtype=False)


def test_starts_go_by_name_or_in_order():
    by_name = eqtree.simulate(*PENDULUM, steps=2, starts={"rate": 0.25, "angle": [0.1, -0.1]})
    assert by_name.query("step == 0")[["angle", "rate"]].to_numpy().tolist() == [[0.1, 0.25], [-0.1, 0.25]]
    in_order = eqtree.simulate(*PENDULUM, steps=2, starts=np.float32([[0.1, 0.25], [-0.1, 0.25]]))
    pd.testing.assert_frame_equal(in_order, by_name)
    with pytest.raises(eqtree.InputError, match="'rate' holds NaN in row 1"):
        eqtree.simulate(*PENDULUM, steps=2, starts={"rate": [0, None], "angle": 0})


def test_a_run_with_actions_and_bools_replays():
    plant = CHOICE + "bool run\ninit a == 0 and b == 0\nnext a = if run then a + 0.01 else a\nnext b = b"
    path, forward = random_network(2, 8, 3)
    table = eqtree.simulate(path, plant, steps=9, runs=2, seed=1)
    assert table.run.dtype == bool and table.run.nunique() == 2 and table._run.max() == 1
    assert table.action.cat.codes.tolist() == forward(table[["a", "b"]].to_numpy()).argmax(axis=1).tolist()
    pd.testing.assert_frame_equal(eqtree.simulate(path, plant, steps=9, starts=table, seed=2), table)


def test_verify_gives_a_trace_that_replays_and_a_time():
    result = eqtree.verify(*PENDULUM, asserts=["always abs(angle) <= 0.25", "eventually[0, 2] abs(angle) <= 0.1"])
    assert result.to_frame().verdict.tolist() == ["holds", "holds", "violated", "holds"]
    trace = result.counterexample.trace
    replayed = eqtree.simulate(*PENDULUM, steps=len(trace) - 1, starts=trace)
    pd.testing.assert_frame_equal(replayed, trace)
    assert 0 < result.asserts[3].by <= 2 and "by: time" in repr(result)


def test_the_tube_holds_the_runs_and_prunes_a_tree():
    runs = eqtree.simulate(*PENDULUM, steps=8, runs=30)
    tube, seen = eqtree.reach(*PENDULUM, steps=8), runs.groupby("step").angle
    assert (tube["angle.min"] <= seen.min()).all() and (seen.max() <= tube["angle.max"]).all()
    always = eqtree.reach(*PENDULUM, steps=math.inf, output="reached.inv")
    assert always.attrs["complete"] and runs.rate.max() <= always.loc[math.inf, "rate.max"] < 1
    tree = eqtree.build(PENDULUM[0], "reached.inv")
    assert tree.contains(runs).all() and not tree.contains({"c": 1, "s": 0, "rate": 5})
