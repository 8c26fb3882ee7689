"""Reading a run folder, whether it is finished, growing, cut short or damaged."""

import mmap
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import orjson
import zstandard

from askloop.catalog.cases import Case, case_bytes
from askloop.catalog.roster import Roster
from askloop.core.errors import InputError
from askloop.core.events import Event, expand_sets
from askloop.core.problem import Problem
from askloop.core.text import MIB, digest, read_bytes
from askloop.runs.frames import lines_in
from askloop.runs.records import (
    CASES,
    EPISODES,
    FORMAT_VERSION,
    MANIFEST,
    SOURCES,
    TRACES,
    Episode,
    Manifest,
)

RUNS = Path("runs")

decode_episode = msgspec.json.Decoder(Episode).decode


class Run:
    """A run folder. With no path, the newest under `runs/`.

    Reading skips what is damaged, and names it in `damage`.
    """

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        if path is None and not (path := next(iter(runs_newest_first()), None)):
            raise InputError(f"there is no run under {RUNS}/; name a run folder")
        self.path = Path(path)
        self.damage: list[str] = []
        self._manifest = read_manifest(self.path)
        self._problems: dict[str, Problem[Any]] = {}

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r})"

    def episodes(self) -> Iterator[Episode]:
        """The finished episodes, in the order in which they ended."""
        try:
            with (self.path / EPISODES).open("rb") as file:
                for number, line in enumerate(file, 1):
                    try:
                        yield decode_episode(line)
                    except (msgspec.DecodeError, UnicodeDecodeError):
                        if line.endswith(b"\n"):  # else it is still being written, or never was
                            self._note_damage(EPISODES, f"line {number} is no record")
        except OSError as error:
            self._note_damage(EPISODES, str(error.strerror))

    def episode(self, episode_id: str) -> Episode:
        wanted = f"e{episode_id}" if episode_id.isdigit() else episode_id
        with (
            suppress(OSError, ValueError, msgspec.DecodeError),
            (self.path / EPISODES).open("rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as records,
        ):
            records.seek(records.find(b'{"episode":%s,' % orjson.dumps(wanted)))
            return decode_episode(records.readline())
        if found := next((e for e in self.episodes() if e.episode == wanted), None):
            return found
        raise InputError(f"{self.path} has no episode {episode_id!r}")

    def events(self, episode: Episode | str) -> Iterator[Event]:
        """An episode's events in order, with every set as a list."""
        return map(expand_sets, self._packed_events(self._record(episode)))

    def case(self, episode: Episode | str) -> bytes:
        """An episode's case file: the stored one, or made again and checked against its hash."""
        record = self._record(episode)
        stored = self.path / CASES / f"{record.case_hash}.in"
        if stored.is_file():
            if digest(data := stored.read_bytes()) == record.case_hash:
                return data
            self._note_damage(f"{CASES}/{stored.name}", "it does not match its hash")
        if record.case_seed is None:
            raise InputError(f"{stored}: the case of {record.episode} is missing or damaged")
        recipe = Case(record.case, record.family, record.params, record.case_seed)
        data = case_bytes(self._problem(record.problem), recipe)
        if digest(data) != record.case_hash:
            raise InputError(f"the family {record.family} no longer makes the case {record.case}")
        return data

    @cached_property
    def _roster(self) -> Roster:
        """The run's problems and solvers, from the sources stored with it."""
        roster = Roster(dict(self._manifest.problems), dict(self._manifest.solvers))
        for bundle in roster.bundles():
            with suppress(InputError):  # only whoever needs that bundle will hear of it
                bundle.keep(bundle.read(self.path / SOURCES / bundle.digest))
        return roster

    def _problem(self, name: str) -> Problem[Any]:
        if name not in self._manifest.problems:
            raise InputError(f"{self.path / MANIFEST} does not list the problem {name!r}")
        if name not in self._problems:
            self._problems[name] = self._roster.problem(name)
        return self._problems[name]

    def _record(self, episode: Episode | str) -> Episode:
        return self.episode(episode) if isinstance(episode, str) else episode

    def _packed_events(self, episode: Episode) -> Iterator[Event]:
        if (span := episode.trace) is None:
            return
        name, event = Path(span.file).name, {}
        try:
            with (self.path / TRACES / name).open("rb") as file:
                if not 0 <= span.offset <= span.end <= os.fstat(file.fileno()).st_size:
                    raise ValueError("the file ends too soon")
                file.seek(span.offset)
                frames = file.read(span.length)
            for line in lines_in(frames):
                event = orjson.loads(line)
                if type(event) is not dict or event.get("episode") != episode.episode:
                    raise ValueError("they are another episode's")
                yield event
            if event.get("event") != "verdict":
                raise ValueError("they are cut short")
        except (OSError, ValueError, zstandard.ZstdError) as error:
            reason = error.strerror if isinstance(error, OSError) else error
            self._note_damage(f"{TRACES}/{name}", f"the events of {episode.episode}: {reason}")

    def _note_damage(self, file: str, reason: str) -> None:
        """Each file is named once, with the first fault found in it."""
        prefix = f"{self.path / file} is damaged: "
        if not any(note.startswith(prefix) for note in self.damage):
            self.damage.append(prefix + reason)


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        reason = f"it has no {MANIFEST}" if folder.is_dir() else "there is no such folder"
        raise InputError(f"{folder} is not a run: {reason}")
    try:
        content = msgspec.json.decode(read_bytes(path, 256 * MIB))
        version = content.get("format") if isinstance(content, dict) else None
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise InputError(
                f"{folder} is in format version {version}, which is newer than this askloop"
                f" can read ({FORMAT_VERSION}); upgrade askloop"
            )
        return msgspec.convert(content, Manifest)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path} is damaged, or not askloop's: {error}") from None


def runs_newest_first() -> list[Path]:
    manifests = sorted(RUNS.glob(f"*/{MANIFEST}"), key=lambda path: path.stat().st_mtime_ns)
    return [manifest.parent for manifest in reversed(manifests)]
