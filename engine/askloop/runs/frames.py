"""An episode's events as zstd frames, each of whole lines."""

import io
from collections.abc import Iterator

import zstandard

_FRAME_BYTES = 1 << 18


def new_compressor() -> zstandard.ZstdCompressor:
    return zstandard.ZstdCompressor(level=1, write_checksum=True)


class FrameBuffer:
    """Compresses as it goes, with a shared compressor, so a live episode holds little."""

    __slots__ = ("_compressor", "_frames", "_lines", "plain_size")

    def __init__(self, compressor: zstandard.ZstdCompressor) -> None:
        self._compressor = compressor
        self._lines = bytearray()
        self._frames: list[bytes] = []
        self.plain_size = 0

    def write(self, line: bytes) -> None:
        self._lines += line
        if len(self._lines) >= _FRAME_BYTES:
            self._seal()

    def finish(self) -> bytes:
        if self._lines:
            self._seal()
        return b"".join(self._frames)

    def _seal(self) -> None:
        # The copy drops the spare room that the compressor allocates for the worst case.
        self._frames.append(bytes(memoryview(self._compressor.compress(self._lines))))
        self.plain_size += len(self._lines)
        self._lines.clear()


def lines_in(frames: bytes) -> Iterator[bytes]:
    """Raises `zstandard.ZstdError` on reaching damage."""
    stream = zstandard.ZstdDecompressor().stream_reader(frames, read_across_frames=True)
    yield from io.BufferedReader(stream, _FRAME_BYTES)
