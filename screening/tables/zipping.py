"""A ZIP sent while it is being written, so that no copy of it rests in memory or on a disk."""

import io
from collections.abc import Iterable, Iterator
from zipfile import ZIP_STORED, ZipFile, ZipInfo

Files = Iterable[tuple[str, Iterable[bytes]]]
"""Each file's path and pieces."""


def zipped(files: Files, compression: int = ZIP_STORED) -> Iterator[bytes]:
    sink = _Sink()
    with ZipFile(sink, "w") as archive:
        for name, pieces in files:
            undated = ZipInfo(name)
            undated.compress_type = compression
            with archive.open(undated, "w") as entry:
                for piece in pieces:
                    entry.write(piece)
                    yield sink.drain()
    yield sink.drain()


class _Sink(io.BytesIO):
    """Unable to seek, so that `ZipFile` never goes back over what has been sent."""

    def seek(self, *args: object) -> int:
        raise io.UnsupportedOperation

    def tell(self) -> int:
        raise io.UnsupportedOperation

    def drain(self) -> bytes:
        written = self.getvalue()
        super().seek(0)
        self.truncate(0)
        return written
