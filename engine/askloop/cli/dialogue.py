"""Events as lines for people."""

from collections.abc import Iterable
from itertools import islice

from askloop.cli.terminal import complain, console, printable, write
from askloop.core.events import Event, parse_events
from askloop.runs.steps import Step, step, steps

_HEADER = f"{'query':>7} {'total cost':>11}  line -> reply"
_MARGIN = " " * 21
_BOLD, _DIM, _RED, _GREEN, _CYAN = "1", "2", "1;31", "1;32", "36"
_COLOURS = {"fault": _RED, "verdict": _RED, "phase": _CYAN, "note": _DIM, "gap": _DIM}
_ROWS_A_WRITE = 500


def describe(event: Event) -> str:
    """One event, packed or expanded, without the running cost."""
    return _row(step(event))


def describe_line(line: bytes) -> str:
    """A line of a trace, with its episode in front."""
    return "\n".join(f"{event['episode']:<5}{_live_row(event)}" for event in parse_events(line))


def print_dialogue(
    events: Iterable[Event],
    queries: range | None = None,
    *,
    last: int | None = None,
    to_stderr: bool = False,
) -> None:
    """Print an episode's events: all, those of a range of queries, or those of the `last` few."""
    if last is not None:
        events = list(events)
        count = events[-1]["seq"] if events else 0
        queries = range(max(1, count - last + 1), count + 1)
    terminal = console(stderr=to_stderr)
    coloured = terminal.is_terminal and terminal.color_system is not None
    rows = steps(events) if queries is None else steps(events, queries)

    def paint(text: str, colour: str | None) -> str:
        return f"\x1b[{colour}m{text}\x1b[0m" if coloured and colour and not to_stderr else text

    def emit(text: str) -> None:
        complain(text) if to_stderr else write(text + "\n")

    emit(paint(_HEADER, _BOLD))
    while chunk := list(islice(rows, _ROWS_A_WRITE)):
        emit("\n".join(paint(_row(row), _colour(row)) for row in chunk))


def _colour(row: Step) -> str | None:
    return _GREEN if row.label == "AC" else _COLOURS.get(row.kind)


def _live_row(event: Event) -> str:
    gutter, _, text = _parts(step(event))
    return printable(f"{gutter:>7}  {_indented(text, ' ' * 14)}")


def _row(row: Step) -> str:
    gutter, total, text = _parts(row)
    return printable(f"{gutter:>7} {total:>11}  {_indented(text, _MARGIN)}")


def _parts(row: Step) -> tuple[str, str, str]:
    """What goes under each heading."""
    match row.kind:
        case "query":
            total = "" if row.total is None else f"{row.total:,.1f}".removesuffix(".0")
            return row.label, total, f"{row.text} -> {row.reply}" if row.reply else row.text
        case "opening" | "remark":
            return "judge", "", row.text
        case "fault":
            return "FAILED", "", f"{row.text}  <<<"
        case "stderr":
            return "stderr", row.label if row.label != "solver" else "", row.text
        case "verdict":
            return row.label, "", row.text
        case "gap":
            return "...", "", row.text
        case "note":
            return "log", "", row.text
    return row.kind, "", row.text


def _indented(text: str, margin: str) -> str:
    """Further lines keep out of the gutter, so a solver's text cannot pass for a row."""
    return text.replace("\n", "\n" + margin)
