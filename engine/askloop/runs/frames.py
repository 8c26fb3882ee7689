"""An episode's events as zstd frames, each of whole lines."""

import io
from collections.abc import Iterator

import zstandard

_FRAME_BYTES = 1 << 18
_CHUNK_BYTES = 1 << 15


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


def decompressed(frames: bytes) -> Iterator[bytes]:
    """Each frame's lines, once its checksum holds. Raises `zstandard.ZstdError` at damage."""
    decompressor, position = zstandard.ZstdDecompressor(), 0
    while position < len(frames):
        frame, parts = decompressor.decompressobj(), []
        while not frame.eof:
            if not (chunk := frames[position : position + _CHUNK_BYTES]):
                raise zstandard.ZstdError("a frame is cut short")
            parts.append(frame.decompress(chunk))
            position += len(chunk) - len(frame.unused_data)
        yield b"".join(parts)


def lines_in(frames: bytes) -> Iterator[bytes]:
    for lines in decompressed(frames):
        yield from io.BytesIO(lines)
