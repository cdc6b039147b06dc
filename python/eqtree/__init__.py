"""Turn a ReLU network into an exactly equivalent decision tree, and verify it.

>>> tree = eqtree.build("car.onnx", "car.inv")
>>> tree.predict([-0.5, 0.01])
>>> eqtree.verify(tree, asserts="velocity > 0.03 -> force > 0")
"""

from ._commands import build, load, reach, verify
from ._episodes import Episodes, play
from ._errors import EngineWarning, Error, InputError, NoAnswerError
from ._results import (
    Assert,
    Check,
    Counterexample,
    Explanation,
    Fidelity,
    Range,
    Reach,
    Region,
    Rule,
    Run,
    Standing,
    Verification,
)
from ._simplify import simplify
from ._tree import Tree

__all__ = [
    "Assert",
    "Check",
    "Counterexample",
    "EngineWarning",
    "Episodes",
    "Error",
    "Explanation",
    "Fidelity",
    "InputError",
    "NoAnswerError",
    "Range",
    "Reach",
    "Region",
    "Rule",
    "Run",
    "Standing",
    "Tree",
    "Verification",
    "build",
    "load",
    "play",
    "reach",
    "simplify",
    "verify",
]
