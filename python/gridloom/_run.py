"""`gridloom run`, and the folder that it leaves."""
from __future__ import annotations

import json
import os
import pathlib
from collections.abc import Mapping
from typing import Any

from . import _library
from ._errors import MISSING, USAGE, Error
from ._library import library
from ._runtime import Runtime
from ._tables import Table, table_of
from ._values import ConfigLike, config_of


class Run:
    """An output folder. `record` is its run.json, which is empty for a config that writes no file."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = pathlib.Path(folder).absolute()
        path = self.folder / "run.json"
        self.record: dict[str, Any] = json.loads(path.read_bytes()) if path.exists() else {}

    @property
    def files(self) -> list[pathlib.Path]:
        """The paths of the outputs. For a sweep, its summary and then the outputs of each job."""
        own = [self.folder / output["path"] for output in self.record.get("outputs", [])]
        return own + [file for job in self.record.get("jobs", []) for file in Run(self.folder / job["folder"]).files]

    def table(self, path: str | os.PathLike[str]) -> Table:
        """The columns of a CSV file in the folder."""
        try:
            return table_of((self.folder / path).read_bytes())
        except OSError as error:
            raise Error(f"cannot read {error.filename}: {error.strerror}", MISSING) from None

    def __repr__(self) -> str:
        return f"Run({str(self.folder)!r})"


def run(config: ConfigLike, overrides: Mapping[str, Any] | None = None, out: str | os.PathLike[str] | None = None, *,
        backend: str = "auto", device: int | None = None, threads: int | None = None, memory: int | str | None = None,
        shard: str | None = None, checkpoint: float | None = None, force: bool = False) -> Run:
    """Does what `gridloom run` does. `config` is a path or a dict, and the options are the command line's."""
    described = config_of(config, overrides)
    folder = None if out is None else _library.encoded(os.fspath(out))
    if folder == b"":
        raise Error("`out` needs a folder's name", USAGE)
    runtime = Runtime({"backend": backend, "device": device, "threads": threads, "memory": memory, "shard": shard,
                       "checkpoint": checkpoint, "force": force})
    try:
        return Run(os.fsdecode(runtime.call(
            lambda: _library.call_for_bytes(library.gridloom_run, runtime.handle, described, folder))))
    finally:
        runtime.close()
