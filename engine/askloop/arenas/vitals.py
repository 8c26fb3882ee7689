"""A few bytes that a worker shares with its parent, and the parent's reading of them.

An agent that never awaits stops its whole event loop, so only another process can catch it.
"""

import ctypes
import mmap
import os
import signal
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from askloop.core.timekeeper import NOBODY, Pulse
from askloop.core.verdicts import Verdict

TICK = 0.05
OVERWEIGHT = 86  # the exit code of a worker whose memory passed its ceiling
ACCUSATION = signal.SIGUSR1

_WARNINGS = 10  # ticks on which an agent is asked to stop, before its worker is killed


class Vitals(Pulse):
    _fields_ = (
        ("memory_ceiling", ctypes.c_int64),  # in bytes, or 0 for none
        ("accused", ctypes.c_int64),
        ("accused_of_idling", ctypes.c_bool),
    )

    @classmethod
    def share(cls, path: Path) -> "Vitals":
        with path.open("a+b") as file:
            file.truncate(ctypes.sizeof(cls))
            return cls.from_buffer(mmap.mmap(file.fileno(), 0))


@dataclass(frozen=True)
class Sentence:
    """Why a worker must be killed. Memory is shared, so no one seat is to blame for it."""

    verdict: Verdict
    seat: int = NOBODY


class Watchdog:
    def __init__(self, pid: int, vitals: Vitals) -> None:
        self._worker = psutil.Process(pid)
        self._vitals = vitals
        self._blocked_ticks: Counter[int] = Counter()
        self._warnings: Counter[int] = Counter()
        self.idle_ticks = 0  # in a row, on which the worker had nothing to run

    def look(self) -> Sentence | None:
        """Call it once a tick. It interrupts a step past its limits, if a signal can do that."""
        with suppress(psutil.Error, OSError):  # it has just died, and its parent will see that
            return self._look()
        return None

    def forget(self, index: int) -> None:
        for seat in (2 * index, 2 * index + 1):
            del self._blocked_ticks[seat], self._warnings[seat]

    def _look(self) -> Sentence | None:
        vitals, ceiling = self._vitals, self._vitals.memory_ceiling
        if ceiling and self._worker.memory_info().rss > max(ceiling, vitals.memory_ceiling):
            return Sentence(Verdict.MLE)
        seat, deadline, idle_left = vitals.seat, vitals.cpu_deadline, vitals.idle_left
        asleep = self._worker.status() == psutil.STATUS_SLEEPING
        self.idle_ticks = self.idle_ticks + 1 if asleep and seat == NOBODY else 0
        if seat == NOBODY:
            return None
        spinning = self._loop_cpu_seconds() > deadline + TICK
        if (seat, deadline) != (vitals.seat, vitals.cpu_deadline):
            return None  # that step has ended, so what we saw may be another's
        self._blocked_ticks[seat] += asleep
        if not spinning and self._blocked_ticks[seat] * TICK <= idle_left:
            return None
        self._warnings[seat] += 1
        if self._warnings[seat] > _WARNINGS:
            return Sentence(Verdict.TLE if spinning else Verdict.ILE, seat)
        vitals.accused, vitals.accused_of_idling = seat, not spinning
        os.kill(self._worker.pid, ACCUSATION)
        return None

    def _loop_cpu_seconds(self) -> float:
        main_thread = min(self._worker.threads(), key=lambda thread: thread.id != self._worker.pid)
        return main_thread.user_time + main_thread.system_time
