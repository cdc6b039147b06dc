"""Turn a ReLU network into an exactly equivalent decision tree, and verify it.

>>> tree = eqtree.build("car.onnx", "car.inv")
>>> tree.predict([-0.5, 0.01])
>>> eqtree.verify(tree, asserts="velocity > 0.03 -> force > 0")
"""

from ._bench import bench
from ._build import build, load
from ._check import Check
from ._diff import Difference, Disagreement, diff
from ._draft import Draft, draft
from ._episodes import Episodes, play
from ._errors import EngineWarning, Error, InputError, NoAnswerError
from ._examples import example
from ._explain import Explanation, Nearest, evaluate, explain
from ._info import Info, Visits, info
from ._models import Normalized
from ._plot import Picture, plot
from ._reach import Range, Reach, Unfinished, reach
from ._regions import Region, Regions, Rule, regions
from ._results import Counterexample, Fidelity, Run
from ._simplify import simplify
from ._simulate import simulate
from ._statistics import Statistics
from ._tree import Tree
from ._verify import Assert, Standing, Verification, verify

__version__ = "0.1.0"

__all__ = [
    "Assert",
    "Check",
    "Counterexample",
    "Difference",
    "Disagreement",
    "Draft",
    "EngineWarning",
    "Episodes",
    "Error",
    "Explanation",
    "Fidelity",
    "Info",
    "InputError",
    "Nearest",
    "NoAnswerError",
    "Normalized",
    "Picture",
    "Range",
    "Reach",
    "Region",
    "Regions",
    "Rule",
    "Run",
    "Standing",
    "Statistics",
    "Tree",
    "Unfinished",
    "Verification",
    "Visits",
    "bench",
    "build",
    "diff",
    "draft",
    "evaluate",
    "example",
    "explain",
    "info",
    "load",
    "play",
    "plot",
    "reach",
    "regions",
    "simplify",
    "simulate",
    "verify",
]
