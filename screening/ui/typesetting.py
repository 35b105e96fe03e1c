"""Makes PDFs with Typst, which shapes and orders text in any script."""

import json
import tarfile
import tempfile
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from django.conf import settings


def typeset(source: Path, data: Any, files: Mapping[str, bytes] | None = None) -> bytes:
    """Compile a document, which finds `data` as JSON in `sys.inputs.data` and `files` beside it.

    Users' text travels as data and is never part of the source, so it cannot become markup.
    """
    import typst

    with tempfile.TemporaryDirectory(prefix="sightline-") as folder:
        for name, content in {**(files or {}), "main.typ": source.read_bytes()}.items():
            Path(folder, name).write_bytes(content)
        compiler = typst.Compiler(Path(folder, "main.typ"), root=folder, font_paths=_fonts())
        pdf = compiler.compile(format="pdf", sys_inputs={"data": json.dumps(data, default=str)})
    assert isinstance(pdf, bytes)
    return pdf


@cache
def _fonts() -> Any:
    """Noto, and for any script that it lacks, the fonts installed on the machine."""
    import typst

    archive = settings.ASSETS / "static/vendor/noto/fonts.tar.xz"
    unpacked = settings.DATA_DIR / f"cache/fonts-{archive.stat().st_size}"
    if not unpacked.is_dir():
        unpacked.parent.mkdir(parents=True, exist_ok=True)
        with (
            tempfile.TemporaryDirectory(dir=unpacked.parent) as folder,
            tarfile.open(archive) as tar,
        ):
            fonts = Path(folder, "fonts")
            fonts.mkdir()
            for member in tar:
                if file := tar.extractfile(member):
                    (fonts / Path(member.name).name).write_bytes(file.read())
            try:
                fonts.rename(unpacked)
            except OSError:  # another process got there first
                if not unpacked.is_dir():
                    raise
    return typst.Fonts(include_embedded_fonts=False, font_paths=[unpacked])
