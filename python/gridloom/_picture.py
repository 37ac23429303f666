"""A picture that a notebook shows."""
from __future__ import annotations

import os
import pathlib

from ._errors import USAGE, Error


class Picture:
    """`png` is the bytes of a PNG file that holds its config."""

    def __init__(self, png: bytes) -> None:
        self.png = png

    def save(self, path: str | os.PathLike[str]) -> None:
        file = pathlib.Path(path).expanduser()
        if file.suffix.lower() != ".png":
            raise Error(f"a picture is saved as a PNG, so `{file}` must end in .png", USAGE)
        file.write_bytes(self.png)

    def _repr_png_(self) -> bytes:
        return self.png

    def __repr__(self) -> str:
        width, height = (int.from_bytes(self.png[at:at + 4], "big") for at in (16, 20))
        return f"Picture({width}x{height})"
