"""draft: a first invariant file."""

import os
from collections.abc import Sequence
from typing import Unpack

from . import _display, _engine, _points
from ._arguments import ModelOptions, StrPath
from ._episodes import EPISODES, Recorded, record
from ._errors import InputError
from ._source import Source, require_writable, save_whole


class Draft(str):
    """Invariants as text, to pass on or to edit."""

    observed: tuple[str, ...] = ()
    """The inputs whose range only covers the recorded points."""
    unbounded: tuple[str, ...] = ()
    suggestions: tuple[str, ...] = ()
    """Conditions that hold on all the points. The text has them as comments."""

    def __repr__(self) -> str:
        return "\n".join(map(_display.shorten, _display.abridge(self.splitlines(), 2 * _display.MOST_LINES)))

    def _repr_html_(self) -> str:
        return _display.preformatted(self)


def draft(
    source: object,
    points: Recorded = None,
    output: StrPath | None = None,
    *,
    columns: Sequence[str] | None = None,
    force: bool = False,
    episodes: int = EPISODES,
    seed: int = 0,
    **options: Unpack[ModelOptions],
) -> Draft:
    """Write first invariants for a model, from its observation space and any recorded points.

    The columns of a table give the inputs their names. Where it has others too, columns lists those of the inputs, in
    the model's order; it also names those of an array or an environment. output also writes the text to that file,
    which only force replaces.
    """
    if unused := options.keys() & {"box", "fix", "assume", "workers"}:
        raise TypeError(f"unexpected keyword argument {unused.pop()!r}; add to the text that draft returns")
    if output is not None:
        require_writable(output, source, points)
        _refuse_to_replace(output, force)
    with Source(source, None, options) as policy:
        recorded: StrPath | None
        if (table := _points.table(points)) is not None and table.is_labelled:
            needed = columns or (table.labels if len(table.labels) == len(policy.names.inputs) else ())
            recorded = _points.write_table(table, needed, policy.folder / _engine.POINTS_FILE)
        else:
            recorded = record(policy, points, episodes, seed)
        result = policy.run("draft", points=recorded, columns=_engine.csv_argument(columns))
        policy.tell(result)
        named = result["text"].replace(policy.path, os.path.basename(policy.path), 1)
        text = Draft(named.replace(f" of {policy.folder / _engine.POINTS_FILE}", ""))
        if output is not None:
            (written := policy.folder / "draft").write_bytes(text.encode())
            _refuse_to_replace(output, force)  # again, as the points may have taken long
            save_whole(written, output)
    text.observed, text.unbounded = tuple(result["observed"] or ()), tuple(result["unbounded"] or ())
    text.suggestions = tuple(s["condition"] for s in result["suggestions"] or ())
    return text


def _refuse_to_replace(output: StrPath, force: bool) -> None:
    """Guard what is likely a file that someone has edited."""
    if not force and os.path.lexists(os.path.expanduser(output)):
        raise InputError(f"{output} exists; name another file, or give force=True to replace it")
