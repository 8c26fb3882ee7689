"""A program in a seat: its pipes pumped to and from the channels, and its limits watched."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import trio

from askloop.core.link import Attention, Ending
from askloop.core.messages import to_bytes
from askloop.core.seat import Seat
from askloop.core.text import MIB
from askloop.core.verdicts import Fault
from askloop.programs.build import Executable
from askloop.programs.guardian import guardian
from askloop.programs.process import Exit, Process, inherited_limits
from askloop.programs.survey import Survey, survey

_FIRST_LOOK, _LOOK_EVERY = 0.015, 0.03
_spare_folders: list[Path] = []


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """An empty folder. One that stays empty is used again, since making it takes a while."""
    try:
        folder = _spare_folders.pop()
    except IndexError:
        folder = Path(tempfile.mkdtemp(dir=guardian().scratch))
    try:
        yield folder
    finally:
        with suppress(OSError):
            if os.listdir(folder):  # noqa: PTH208
                shutil.rmtree(folder, ignore_errors=True)
            else:
                _spare_folders.append(folder)


def start(
    executable: Executable, seat: Seat, folder: Path, arguments: Sequence[str] = ()
) -> Process:
    environment = {**os.environ, "ASKLOOP_SEED": str(seat.seed)}
    environment.pop("PYTHONUNBUFFERED", None)  # it would hide a forgotten flush
    command = [*executable.arguments(seat.limits.memory), *arguments]
    with inherited_limits(stack_bytes=max(seat.limits.memory, 8) * MIB):
        return Process(command, folder=executable.folder or folder, environment=environment)


class Pump:
    def __init__(self, process: Process, seat: Seat, idle_hint: str = "") -> None:
        self.process = process
        self.seat = seat
        self.spoke = False
        self._idle_hint = idle_hint
        self._idle = 0.0
        self._peak_memory = 0
        self._broken_limit: Fault | None = None
        self._previous: Survey | None = None  # the last look, if no bytes have moved since
        self._serving = trio.CancelScope()
        seat.end.attention = Attention.BUSY

    async def run(self) -> Exit:
        """Serve until the main process ends, pass on the rest, and raise any limit it broke."""
        await self.serve()
        ending = self.stop()
        if rest := self.process.stdout.read_waiting():
            self.pass_on(rest)
        if fault := self._exceeded() or self._broken_limit:
            raise fault
        return ending

    async def serve(self) -> None:
        async with trio.open_nursery() as nursery:
            self._serving = nursery.cancel_scope
            nursery.start_soon(self._feed_input)
            nursery.start_soon(self._forward_output)
            nursery.start_soon(self._keep_stderr)
            nursery.start_soon(self._watch)
            await self.process.ended()
            nursery.cancel_scope.cancel()

    def halt(self, fault: Fault) -> None:
        """Stop serving. The first fault is the one that `run` raises."""
        self._broken_limit = self._broken_limit or fault
        self._serving.cancel()

    def stop(self) -> Exit:
        ending = self.process.stop()
        self.seat.cpu_seconds = max(self.seat.cpu_seconds, ending.cpu_seconds)
        self._peak_memory = max(self._peak_memory, ending.peak_memory)
        self.seat.stderr.write(self.process.stderr.read_waiting())
        return ending

    def pass_on(self, output: bytes) -> None:
        self.spoke = True
        self.seat.end.send(output)

    def output_ended(self) -> None:
        """For a solver that means nothing until its exit status is known."""

    async def next_input(self) -> bytes | None:
        """What the program reads next, or None for the end of its input."""
        message = await self.seat.end.receive()
        return None if isinstance(message, Ending) else to_bytes(message)

    async def _feed_input(self) -> None:
        while (data := await self.next_input()) is not None:
            self._stir()
            await self.process.stdin.write(data)
        self.process.stdin.close()

    async def _forward_output(self) -> None:
        try:
            while output := await self.process.stdout.read():
                self._stir()
                self.pass_on(output)
        except Fault as overflow:
            self.halt(overflow)
        else:
            self.output_ended()

    async def _keep_stderr(self) -> None:
        while output := await self.process.stderr.read():
            self.seat.stderr.write(output)

    def _stir(self) -> None:
        self.seat.end.attention = Attention.BUSY
        self._previous = None

    async def _watch(self) -> None:
        pause = _FIRST_LOOK
        while self._broken_limit is None:
            await trio.sleep(pause)
            if fault := self._look(pause):
                self.halt(fault)
            pause = _LOOK_EVERY
        self._serving.cancel()

    def _look(self, pause: float) -> Fault | None:
        process, seat, end = self.process, self.seat, self.seat.end
        now = survey(process, seat.limits.memory * MIB)
        seat.cpu_seconds = max(seat.cpu_seconds, now.cpu_seconds)
        self._peak_memory = max(self._peak_memory, now.memory)

        undelivered = end.has_mail and not process.stdin.closed and not process.stdin.unread()
        waits_for_us = undelivered or process.stdout.unread() or process.stderr.unread()
        end.attention = Attention.BUSY if waits_for_us else now.attention
        # One look takes time, so only two that agree prove that nothing is on its way.
        settled = self._previous and self._previous.marks == now.marks
        if end.attention is Attention.BLOCKED and not (settled and not process.stdin.unread()):
            end.attention = Attention.LISTENING
        self._previous = now
        end.check_standoff()

        # A late look charges no more than a prompt one, so load cannot cause a verdict.
        if end.peer.waiting and not now.runnable and not waits_for_us:
            self._idle += pause
            if self._idle > seat.limits.idle:
                reading = end.attention is not Attention.BUSY and not end.peer.closed
                return seat.limits.idle_fault(self._idle_hint if reading else "")
        return self._exceeded()

    def _exceeded(self) -> Fault | None:
        limits = self.seat.limits
        if self._peak_memory > limits.memory * MIB:
            return limits.memory_fault()
        return limits.time_fault() if self.seat.cpu_seconds > limits.time else None
