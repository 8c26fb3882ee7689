"""Writing to people and pipes. Whatever a solver wrote stays plain text here."""

import os
import re
import shlex
import sys
from collections.abc import Iterable
from enum import IntEnum
from functools import cache
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from rich.console import Console, RenderableType
    from rich.table import Table
    from rich.text import Text

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_UNBOUNDED_WIDTH = 10_000


class Status(IntEnum):
    ACCEPTED = 0
    FAILED = 1
    BAD_INPUT = 2
    JUDGE_ERROR = 3
    INTERRUPTED = 130
    CLOSED_PIPE = 141

    @classmethod
    def of(cls, verdicts: Iterable[str]) -> "Status":
        failures = set(verdicts) - {"AC"}
        return cls.JUDGE_ERROR if "JE" in failures else cls.FAILED if failures else cls.ACCEPTED


def printable(text: object) -> str:
    """The text with each control character, but for newline and tab, spelled out."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], str(text))


def command_line(*words: object) -> str:
    """An askloop command that can be pasted into a shell."""
    return shlex.join(["askloop", *map(str, words)])


def write(text: str) -> None:
    """Write to stdout as it is. If the reader has gone, stop quietly."""
    try:
        _write(sys.stdout, text)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise SystemExit(Status.CLOSED_PIPE) from None


def say(text: object = "") -> None:
    write(printable(text) + "\n")


def say_json(value: object) -> None:
    import orjson

    # JSON escapes the C0 controls, but a terminal obeys some others too.
    line = orjson.dumps(value).decode()
    write(_CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", line) + "\n")


def complain(text: object) -> None:
    """Write a line to stderr."""
    try:
        _write(sys.stderr, printable(text) + "\n")
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)


def show(*renderables: "RenderableType") -> None:
    """Print tables and styled text: plain off a terminal, and without colour under NO_COLOR."""
    with console().capture() as capture:
        for renderable in renderables:
            console().print(renderable, soft_wrap=not hasattr(renderable, "columns"))
    write("".join(line.rstrip(" ") + "\n" for line in capture.get().splitlines()))


@cache
def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    on_terminal = (sys.stderr if stderr else sys.stdout).isatty()
    return Console(
        stderr=stderr,
        markup=False,
        emoji=False,
        highlight=False,
        color_system=None if os.environ.get("NO_COLOR") else "auto",
        width=None if on_terminal else _UNBOUNDED_WIDTH,
    )


def table(*headers: str) -> "Table":
    """A header that starts with `>` makes a column of numbers, which is never squeezed."""
    from rich.table import Table

    made = Table(box=None, pad_edge=False, header_style="bold")
    for header in headers:
        if header.startswith(">"):
            made.add_column(header[1:], justify="right", no_wrap=True)
        else:
            made.add_column(header, overflow="fold")
    return made


def styled_verdict(verdict: str, text: str | None = None) -> "Text":
    from rich.text import Text

    return Text(text or str(verdict), {"AC": "green", "JE": "magenta"}.get(verdict, "red"))


def number(value: float) -> str:
    """With thousands marked, and one decimal where that matters."""
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.1f}".removesuffix(".0")


def _write(stream: TextIO, text: str) -> None:
    try:
        stream.write(text)
    except UnicodeEncodeError:
        stream.write(text.encode("ascii", "backslashreplace").decode())
    stream.flush()
