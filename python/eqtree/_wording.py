"""Puts the engine's messages, which name commands and flags, in the words of this package."""

import re

SWITCHES = "estimate force nearest no-asserts resume scores show-pruned surface visited weigh-gaps"
# A word after one of these is the name of a tensor or module, unless it goes on with the sentence.
NAMING = "ignore input-mean input-std layers prefix"
OTHERS = (
    "activation against against-normalize assert assume axes box columns compress digits error final fix format from "
    "hidden-norm input-clip leaves limit max-depth max-leaves model name normalize of offset output outputs parts plot "
    "points precision prove result runs scale seed steps strategy timeout title tolerance trace unit view where workers"
)
SENTENCE = "and or is says does has names gives with to if for in as"
CHOICES = (
    "after argmax auto best identity interval json layer merge none prune relu rms sigmoid simplex smt2 softmax tanh "
    "vecnormalize.pkl vertex"
)
KEYWORDS = {"assert": "asserts", "from": "starts"}
FUNCTIONS = {"check": "Tree.check", "export": "Tree.export", "eval": "eqtree.evaluate"}

FLAG = re.compile(
    rf"(?<![^\s(])--(?P<flag>{'|'.join(f'{SWITCHES} {NAMING} {OTHERS}'.split())})(?![\w-]|\.\w)"
    r"(?: (?P<word>(?!--)[^\s;()]*[^\s;(),.:]))?"
)
COMMAND = re.compile(r"`(?:eqtree )?(bench|build|check|diff|draft|eval|export|info|plot|reach|simplify|verify)\b[^`]*`")
DURATION = re.compile(r"(?:(\d+)h)?(?:(\d+)m(?!s))?([\d.]+)(s|ms|µs|ns)")
SECONDS = {"s": 1, "ms": 1e-3, "µs": 1e-6, "ns": 1e-9}


def reword(message: str) -> str:
    """Leave the lines that quote the user's invariants, which a caret follows, as they are."""
    lines = [line for line in message.split("\n") if not line.startswith("usage: eqtree ")]
    quoted = [re.fullmatch(r"[\s|]*\^[\^~\s]*", below) for below in [*lines[1:], ""]]
    return "\n".join(line if quote else _reword_line(line) for line, quote in zip(lines, quoted, strict=False))


def _reword_line(line: str) -> str:
    line = re.sub(r"^unknown flag: --([\w-]+)", lambda flag: f"unknown keyword {flag[1].replace('-', '_')}", line)
    line = re.sub(r'^invalid argument (".*") for "(?:-\w, )?(--[\w-]+)" flag:', r"\2 cannot be \1:", line)
    line = COMMAND.sub(lambda command: FUNCTIONS.get(command[1], f"eqtree.{command[1]}"), line)
    line = FLAG.sub(_keyword, re.sub(r"(?<!\S)-o(?= )", "--output", line))
    return re.sub(r"\b(the|these|those) flag(s?)\b", r"\1 keyword\2", line)


def _keyword(found: re.Match[str]) -> str:
    flag, word = found["flag"], found["word"]
    keyword = KEYWORDS.get(flag, flag.replace("-", "_"))
    if found.string.startswith(":", found.end("flag")):  # a place, as in assume:1:8
        return keyword
    if flag in SWITCHES.split():
        return f"{keyword}=True {word or ''}".rstrip()
    value = None if word is None else _value(flag, word)
    return f"{keyword}= {word or ''}".rstrip() if value is None else f"{keyword}={value}"


def _value(flag: str, word: str) -> str | None:
    """Write the word after a flag as Python, or return None if it is no value."""
    if flag == "timeout" and (time := DURATION.fullmatch(word)):
        return f"{3600 * int(time[1] or 0) + 60 * int(time[2] or 0) + float(time[3]) * SECONDS[time[4]]:g}"
    if flag in NAMING.split() and word not in SENTENCE.split():
        return '"' + word.strip("'\"") + '"'
    if re.fullmatch(r"-?\d[\d,.]*(e[-+]?\d+)?", word):
        return word.replace(",", "_")
    if word.partition(":")[0] in [*CHOICES.split(), "clip", "leaky_relu"]:
        return f'"{word}"'
    if word.isupper():  # a placeholder
        return "{name: value}" if flag == "fix" else "..."
    return word if word.startswith('"') else None
