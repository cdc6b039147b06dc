import shutil
from fractions import Fraction

import numpy as np
import pytest
from kit import CAR, CAR_DOMAIN, ROOT, random_network

import eqtree

VECTORS = "input v[2] in [-1, 1]\noutput q[1]\nvar d[2] in [0, 0.5]\n"


def test_a_counterexample_has_the_moved_point():
    path, forward = random_network(2, 6, 1)
    result = eqtree.verify(path, VECTORS, asserts="at(q[0], v[1] = v[1] + d[1]) == q[0]")
    found = result.counterexample
    (run,) = found.runs
    assert not run.other and run.exact[0] == found.exact[0]
    assert float(run.exact[1] - found.exact[1]) == found.vars["d[1]"]
    assert all(isinstance(x, Fraction) for x in run.exact) and str(run.outputs[0]) in str(result)
    np.testing.assert_allclose(run.outputs, forward(np.array(run.inputs)))
    assert eqtree.verify(path, VECTORS, asserts="q[0] > 99").counterexample.runs == ()


def test_against_is_a_model_or_a_tree(car):
    same = "force == other(force)"
    assert eqtree.verify(car, asserts=same, against=CAR) and eqtree.verify(CAR, CAR_DOMAIN, asserts=same, against=car)
    path, forward = random_network(2, 6, 1)
    (run,) = eqtree.verify(car, asserts=same, against=path).counterexample.runs
    assert run.other
    np.testing.assert_allclose(run.outputs, forward(np.array(run.inputs)))
    (gap,) = eqtree.reach(path, VECTORS, of="q[0] - other(q[0])", against=path).outputs.values()
    assert (gap.min, gap.max) == (0, 0)
    with pytest.raises(eqtree.InputError, match="against"):
        eqtree.verify(car, asserts=same)
    with pytest.raises(eqtree.InputError, match="needs against"):
        eqtree.verify(car, asserts=same, against_normalize="none")


def test_two_modules_keep_their_own_files():
    torch = pytest.importorskip("torch")
    first, second = (torch.nn.Sequential(torch.nn.Linear(2, 1)) for _ in range(2))
    assert eqtree.verify(first, VECTORS, asserts="q[0] == other(q[0])", against=second).verdict == "violated"


def test_text_includes_from_the_current_folder():
    shutil.copy(CAR_DOMAIN, "car.inv")
    for name in ("car.inv", (ROOT / CAR_DOMAIN).as_posix()):
        assert eqtree.build(CAR, f'include "{name}"').inputs == ("position", "velocity")


def test_vectors_name_columns_and_rules():
    pandas = pytest.importorskip("pandas")
    path, forward = random_network(2, 6, 1)
    tree = eqtree.build(path, VECTORS)
    assert (tree.inputs, tree.outputs) == (("v[0]", "v[1]"), ("q[0]",))
    assert "q[0] = " in str(tree.explain([0.5, 0.25]))
    table = pandas.DataFrame({"v_1": [0.25], "v0": [0.5]})
    np.testing.assert_allclose(tree.predict(table), forward(np.array([[0.5, 0.25]])))


def test_an_enclosure_is_abridged():
    path, _ = random_network(2, 3, 1)
    tree = eqtree.build(path, "var angle in [-pi, pi]\ninput c = cos(angle)\ninput s = sin(angle)")
    assert len(tree.domain) > 5000 and len(str(eqtree.verify(tree, asserts="y0 < 99"))) < 1000
