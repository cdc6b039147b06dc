"""How results show themselves: whole in str, and short in repr and in a notebook's cell."""

import decimal
import html
import math
import re
import sys
from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np

Field: TypeAlias = tuple[str, str]  # a label, which is indented if it belongs to the one above, and a text

MOST_LINES, WIDEST = 30, 240
DIGITS = 6
FLOAT32_MAX, LONG_BOUND = float(np.finfo(np.float32).max), 16
END = r"(-?(?:inf|[0-9.]+(?:e[-+]?[0-9]+)?))"
RANGE = re.compile(rf"^(input [^\"\n]* in [\[(]){END}, {END}(?=[\])])", re.MULTILINE)
# Both show on a light and on a dark theme.
COLOURS = dict.fromkeys(["holds", "passed"], "#2e9160") | dict.fromkeys(["violated", "failed"], "#dd5533")


class Shown:
    """A result that consists of labelled lines, and perhaps of the domain that it is about."""

    def _fields(self) -> Iterable[Field]:
        raise NotImplementedError

    def _scope(self) -> tuple[str, Sequence[str]]:
        """Return the domain, if the result has one, and what was assumed."""
        return getattr(self, "domain", ""), getattr(self, "assumed", ())

    def __str__(self) -> str:
        return "\n".join(self._lines(sys.maxsize))

    def __repr__(self) -> str:
        return "\n".join(map(shorten, abridge(self._lines(6), MOST_LINES)))

    def _lines(self, of_domain: int) -> list[str]:
        domain, assumed = self._scope()
        lines = [line(*field) for field in self._fields()]
        if domain:
            lines += ["domain:", *(f"  {shorten(s, 500)}" for s in abridge(readable(domain).splitlines(), of_domain))]
        return lines + [f"assumed: {note}" for note in assumed]

    def _repr_html_(self) -> str:
        domain, assumed = self._scope()
        return table([*self._fields(), *(("assumed", note) for note in assumed)]) + folded("domain", readable(domain))


class Part(Shown):
    """A result that often stands in a list, so its repr is one line."""

    def __repr__(self) -> str:
        return f"<eqtree.{type(self).__name__} {shorten('; '.join(line(*f).strip() for f in self._fields()))}>"


def line(label: str, text: str) -> str:
    return f"{label}: {text}" if label.strip() else f"{label}  {text}"


def shorten(text: str, widest: int = WIDEST) -> str:
    return text if len(text) <= widest else f"{text[: widest - 30].rpartition(' ')[0]} ... ({len(text):,} characters)"


def abridge(lines: Sequence[str], most: int) -> list[str]:
    return list(lines) if len(lines) <= most else [*lines[: most - 1], f"... {len(lines) - most + 1:,} more lines"]


def table(fields: Sequence[Field]) -> str:
    """Write fields as HTML, with no style sheet, which some notebooks would remove."""
    most, rows = 2 * MOST_LINES, []
    if len(fields) > most:
        fields = [*fields[:most], ("", f"... {len(fields) - most:,} more lines, which print shows")]
    for label, text in fields:
        style = "padding-left:2em;font-weight:normal" if label.startswith(" ") else "font-weight:bold"
        colour = f";color:{COLOURS[label]}" if label in COLOURS else ""
        rows.append(
            f'<tr><th style="text-align:left;vertical-align:top;{style}{colour}">{html.escape(label.strip())}</th>'
            f'<td style="text-align:left"><code style="background:none">{html.escape(shorten(text))}</code></td></tr>'
        )
    return f"<table>{''.join(rows)}</table>"


def preformatted(text: str) -> str:
    lines = "\n".join(map(shorten, abridge(text.splitlines(), 2 * MOST_LINES)))
    return f'<pre style="font-family:monospace">{html.escape(lines)}</pre>'


def folded(title: str, text: str) -> str:
    return f"<details><summary>{title}</summary>{preformatted(text)}</details>" if text else ""


def number(value: float) -> str:
    return f"{value:.{DIGITS}g}"


def bound(value: float, upper: bool) -> str:
    """Round a proved bound outward, so that it stays true."""
    if not math.isfinite(value):
        return str(value)
    context = decimal.Context(DIGITS, decimal.ROUND_CEILING if upper else decimal.ROUND_FLOOR)
    return number(float(context.create_decimal(repr(float(value)))))


def readable(domain: str) -> str:
    """Show float32 bounds short, as the command does. They only move inward, so what was proved holds as shown."""

    def inward(end: str, toward: float) -> str:
        value = float(end)
        if abs(value) > FLOAT32_MAX or float(short := np.float32(value)) != value or len(end) < LONG_BOUND:
            return end
        if (float(str(short)) - value) * toward < 0:
            short = np.nextafter(short, np.float32(toward))
        return str(short)

    def shorter(found: re.Match[str]) -> str:
        lower, upper = inward(found[2], math.inf), inward(found[3], -math.inf)
        return f"{found[1]}{lower}, {upper}" if float(lower) < float(upper) else found[0]

    shown = RANGE.sub(shorter, domain)
    return domain if shown == domain else f"{shown.rstrip()}\n# Float32 bounds are rounded inward; .domain has them."


def values(names: Iterable[str], texts: Iterable[object]) -> str:
    return ", ".join(f"{name} = {text}" for name, text in zip(names, texts, strict=False))


def count(n: int, one: str, many: str = "") -> str:
    return f"{n:,} {one if n == 1 else many or one + 's'}"
