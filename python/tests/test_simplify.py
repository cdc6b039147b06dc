import json
import logging
from pathlib import Path

import gymnasium
import numpy as np
import pandas
import pytest
from kit import CAR, CAR_DOMAIN, command_line, file_of

import eqtree
from eqtree._episodes import Player
from eqtree._simplify import _Course
from eqtree._source import Source
from eqtree._tuning import Sketch, tune


class Line(gymnasium.Env):
    """Action 0 moves left and 1 right. Each step earns the less, the farther it ends from 0."""

    observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (1,))
    action_space = gymnasium.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place, self.steps = self.np_random.uniform(-1, 1), 0
        return np.float32([self.place]), {}

    def step(self, action):
        self.place, self.steps = self.place + (0.1 if action else -0.1), self.steps + 1
        return np.float32([self.place]), -abs(self.place), False, self.steps == 20, {}


def homing():
    """Write the policy that always moves towards 0."""
    np.savez("homing.npz", **{"0.weight": np.array([[1.0], [-1.0]]), "0.bias": np.zeros(2)})
    return "homing.npz"


def test_simplify_writes_the_file_of_the_command_line(car):
    assert command_line("simplify", CAR, CAR_DOMAIN, "--error=0.2", "--seed=3", "-o", "small.eqt").returncode == 0
    small = eqtree.simplify(CAR, CAR_DOMAIN, error=0.2, seed=3, output="also.eqt")
    assert file_of(small) == Path("small.eqt").read_bytes() == Path("also.eqt").read_bytes()
    assert small.leaves < car.leaves and small.simplified.seen <= small.simplified.bound <= 0.2
    points = np.random.default_rng(0).uniform([-1, -0.07], [0.3, 0.07], (1000, 2))
    assert np.abs(small.predict(points) - car.predict(points)).max() <= small.simplified.bound
    assert small.check(model=CAR)


def test_points_are_arrays_tables_or_files(car):
    points = np.random.default_rng(0).uniform([-1, -0.02], [0.3, 0.02], (50, 2))
    table = pandas.DataFrame({"velocity": points[:, 1], "note": "", "position": points[:, 0]})
    table.to_csv("points.csv", index=False)
    files = {file_of(eqtree.simplify(car, leaves=1, points=given)) for given in (points, table, "points.csv")}
    assert len(files) == 1 and file_of(eqtree.simplify(car, leaves=1)) not in files


def test_play_runs_a_model_or_a_tree():
    played = eqtree.play(homing(), Line(), episodes=3, seed=5, final="argmax")
    assert played.points.shape == (60, 1) and (played.actions == (played.points[:, 0] < 0)).all()
    assert played.points[20, 0] == Line().reset(seed=6)[0][0]
    assert played.returns[0] == pytest.approx(-np.abs(played.points[1:20]).sum(), abs=0.1)
    tree = eqtree.build(homing(), final="argmax")
    assert (eqtree.play(tree, Line(), episodes=3, seed=5).returns == played.returns).all()


def test_play_gives_numbers_to_a_box():
    played = eqtree.play(CAR, gymnasium.make("MountainCarContinuous-v0", max_episode_steps=5), episodes=1)
    assert played.actions == pytest.approx(eqtree.build(CAR).predict(played.points))


def test_the_loop_ends_once_the_tree_does_as_well(caplog):
    with caplog.at_level(logging.INFO, "eqtree"):
        tree = eqtree.simplify(homing(), leaves=2, env=Line(), episodes=5, final="argmax")
    assert sum("mean return" in message for message in caplog.messages) == 1
    assert (tree.leaves, tree.simplified.agreement) == (2, 1)


def test_the_loop_adds_the_points_where_the_tree_goes(caplog, temporary):
    # One leaf walks away. All that it meets there calls for the other action.
    with caplog.at_level(logging.INFO, "eqtree"):
        tree = eqtree.simplify(homing(), leaves=1, env=Line(), episodes=5, rounds=2, final="argmax")
    means = [record.args[1] for record in caplog.records if "mean return" in record.msg]
    assert len(set(means)) == 2 and eqtree.play(tree, Line(), episodes=5).returns.mean() == max(means)
    tree.close()
    assert not list(temporary.iterdir())


class Offside(Line):
    """Earns most at 0.2."""

    def step(self, action):
        observation, _, terminated, truncated, info = super().step(action)
        return observation, -abs(self.place - 0.2), terminated, truncated, info


def threshold(at):
    """Return the JSON of the tree that moves left above a place, and else right."""
    return json.dumps({"nodes": [{"w": [1], "b": -at, "then": 1, "else": 2}, {"action": 0}, {"action": 1}]})


def test_prove_bounds_a_tree_from_elsewhere():
    Path("given.json").write_text(threshold(0.25))
    given = eqtree.simplify(homing(), box=[(-1, 1)], prove="given.json", final="argmax")
    assert given.simplified.seen <= 0.5 <= given.simplified.bound < 0.51


def test_tuning_moves_a_rule_only_while_the_tree_falls_short():
    np.savez("offside.npz", **{"0.weight": np.array([[1.0], [0.0]]), "0.bias": np.array([0.0, 0.2])})
    network = Player(Source("offside.npz", None, {"final": "argmax"}))
    level = Sketch.from_json(threshold(0.2))
    assert tune(level, network, Offside(), 5, 30, 0) is level
    start = Sketch.from_json(threshold(0))
    tuned = tune(start, network, Offside(), 5, 30, 0)
    goal, before, after = (policy.play(Offside(), 50, 1000).returns.mean() for policy in (network, start, tuned))
    assert goal - after < (goal - before) / 5
    rule = json.loads(tuned.to_json())["nodes"][0]
    assert rule["w"] == [1] and rule["b"] == round(rule["b"], 2)


def test_the_loop_proves_the_tree_that_it_tuned(monkeypatch, temporary):
    tuned = Sketch.from_json(threshold(0.5))
    monkeypatch.setattr("eqtree._simplify.tune", lambda *_: tuned)
    returns = iter([0.0, -1.0])  # the network's, and then the fitted tree's
    play = _Course._play
    monkeypatch.setattr(_Course, "_play", lambda *arguments: (play(*arguments), next(returns))[1])
    with eqtree.simplify(homing(), leaves=2, env=Line(), episodes=5, rounds=1, final="argmax") as tree:
        assert tree.predict([[0.49], [0.51]]).tolist() == [1, 0]
        assert tree.simplified.bound == pytest.approx(1, abs=0.02) and tree.check()
    assert not list(temporary.iterdir())


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({}, "give leaves="),
        ({"leaves": 2, "error": 1}, "not both"),
        ({"leaves": 0}, "at least 1 leaf"),
        ({"leaves": 2}, "unbounded"),
        ({"error": 1, "env": Line()}, "env needs leaves="),
        ({"leaves": 2, "env": Line(), "episodes": 0}, "at least 1"),
        ({"leaves": 2, "env": Line(), "final": None}, 'final="argmax"'),
        ({"leaves": 2, "env": gymnasium.make("CartPole-v1")}, "an observation has 4 values"),
        ({"leaves": 2, "output": "homing.npz"}, "is the source"),
        ({"leaves": 2, "output": "missing/small.eqt"}, "folder that exists"),
    ],
)
def test_bad_input_names_its_cause(keywords, cause):
    with pytest.raises(eqtree.InputError, match=cause):
        eqtree.simplify(homing(), **{"final": "argmax"} | keywords)


def test_an_environment_stands_for_the_points_that_the_source_visits():
    names = "input place in [-2, 2]\naction left, right"
    played = eqtree.play(homing(), Line(), names, episodes=3, seed=5)
    table = eqtree.evaluate(homing(), Line(), names, episodes=3, seed=5)
    assert table.equals(eqtree.evaluate(homing(), played, names))
    assert table.action.equals(played.to_frame().action) and played.to_frame().episode.max() == 2
    tree = eqtree.simplify(homing(), names, leaves=2, points=Line(), episodes=3, seed=5)
    assert sum(region.visits for region in tree.regions(points=played)) == len(table)
    assert eqtree.simplify(homing(), names, prove=tree).leaves == 2
