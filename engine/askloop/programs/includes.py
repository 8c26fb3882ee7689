"""The local files that a source may need, found by reading it and not by running it."""

import ast
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

_INCLUDE = re.compile(r'^\s*#\s*include\s*(["<])([^">\n]+)', re.MULTILINE)
_RUST_MODULE = re.compile(r"^\s*(?:pub\s+)?mod\s+(\w+)\s*;", re.MULTILINE)


def named_by(path: Path, data: bytes, search: Sequence[Path]) -> Iterator[Path]:
    """Paths that may not exist. `search` holds the folders in which absolute names are sought."""
    text, folder = data.decode(errors="replace"), path.parent
    if path.suffix == ".py":
        yield from _imported(data, folder, search)
    elif path.suffix == ".rs":
        for module in _RUST_MODULE.findall(text):
            yield from (folder / f"{module}.rs", folder / module / "mod.rs")
    else:
        for quote, header in _INCLUDE.findall(text):
            yield from (place / header for place in [folder] * (quote == '"') + [*search])


def _imported(data: bytes, folder: Path, search: Sequence[Path]) -> Iterator[Path]:
    try:
        tree = ast.parse(data)
    except (SyntaxError, ValueError, RecursionError):
        return  # it will not get as far as importing
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            level, package = getattr(node, "level", 0), getattr(node, "module", None)
            for place in [folder.joinpath(*[".."] * (level - 1))] if level else search:
                for alias in node.names:
                    yield from _along(place, f"{package or ''}.{alias.name}")


def _along(folder: Path, dotted: str) -> Iterator[Path]:
    for part in filter(None, dotted.split(".")):
        yield from (folder / f"{part}.py", folder / part / "__init__.py")
        folder /= part
