import math
import pickle

import numpy as np
import pytest
from kit import ROOT

import eqtree

SIMPLIFIED = ROOT / "tree/testdata/v2-simplified.eqt"


def test_a_simplified_tree_speaks_of_itself(car):
    tree = pickle.loads(pickle.dumps(eqtree.load(SIMPLIFIED)))
    assert car.simplified is None
    assert tree.simplified is not None and tree.simplified.seen <= tree.simplified.bound == 0.21
    assert "not the network" in repr(tree) and "not the network" in tree._repr_html_()
    assert tree.predict([-0.5, 0.01])[0] == pytest.approx(math.tanh(0.307), abs=1e-15)
    assert [r.fidelity and r.fidelity.bound for r in tree.regions()] == [0.0917, 0.21, 0.175]
    proof = eqtree.verify(tree, asserts="force < 0.9")
    assert proof and proof.simplified == eqtree.reach(tree).simplified == tree.simplified
    assert "not the network" in str(proof)
    assert "the other is simplified" in str(eqtree.diff(car, tree))


def test_a_simplified_tree_answers_outside_its_domain_without_a_bound():
    tree = eqtree.load(SIMPLIFIED)
    with pytest.warns(eqtree.EngineWarning, match="simplified tree answers"):
        assert tree.predict([0, 0.1])[0] == pytest.approx(math.tanh(0.667))
    inside, outside = tree.explain([0, 0.07]).region, tree.explain([0, 0.1]).region
    assert inside is not None and inside.fidelity is not None and inside.fidelity.bound == 0.175
    assert outside is not None and outside.rules == inside.rules and outside.fidelity is None


def test_recorded_points_sort_regions_and_mark_exports(car):
    points = np.array([[0.5, -0.05], *3 * [[-0.5, 0.07]]], dtype=np.float32)
    regions = car.regions(points=points, visited=True)
    assert [r.visits for r in regions] == [3, 1]
    assert regions[0].formula == car.explain(points[1]).region.formula
    np.savetxt("points.csv", points, fmt="%.2f", delimiter=",")
    assert "75.0% of the points" in car.export(points=points) == car.export(points="points.csv")


def test_a_new_tree_tells_its_error_at_the_points(car):
    points = np.random.default_rng(0).uniform([-1.2, -0.07], [0.6, 0.07], (200, 2))
    tree = eqtree.simplify(car, leaves=2, points=points)
    errors = np.abs(tree.predict(points) - car.predict(points))
    assert tree.simplified.mean_error == pytest.approx(errors.mean(), rel=0.01)
    assert tree.simplified.largest_error == pytest.approx(errors.max(), rel=0.01)
    assert "on average" in repr(tree)
