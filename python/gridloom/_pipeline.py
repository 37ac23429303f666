"""A config whose results are computed when they are asked for."""
from __future__ import annotations

import io
import operator
import os
import weakref
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _library
from ._arrays import DeviceArray, numpy_view
from ._errors import USAGE, Error
from ._library import library
from ._picture import Picture
from ._runtime import Runtime
from ._tables import Table, table_of
from ._values import ConfigLike, config_of, overrides_of

Wrapped = TypeVar("Wrapped")


def _input(name: str | os.PathLike[str], array: ArrayLike) -> _library.Input:
    file = io.BytesIO()
    try:
        np.save(file, array, allow_pickle=False)
    except ValueError as error:
        raise Error(f"the input {os.fspath(name)} is no array of numbers: {error}", USAGE) from None
    return _library.Input(_library.encoded(os.fspath(name)), file.getvalue(), file.tell())


def _frame(frame: int) -> int:
    """ctypes would wrap a number of more than 64 bits around."""
    return max(-2**63, min(operator.index(frame), 2**63 - 1))


class Pipeline:
    """Gives a config's arrays, tables and pictures, and writes no file.

    `config` is a path or a dict. `inputs` maps a file's path, as the config writes it, to an array that takes the
    file's place. The other options are the command line's. Frames count from 0, or from the end if they are negative.
    """

    def __init__(self, config: ConfigLike, overrides: Mapping[str, Any] | None = None,
                 inputs: Mapping[str, ArrayLike] | None = None, *, backend: str = "auto", device: int | None = None,
                 threads: int | None = None, memory: int | str | None = None) -> None:
        described = config_of(config, overrides, os.getcwd())
        files = [_input(name, array) for name, array in (inputs or {}).items()]
        runtime = self._runtime = Runtime({"backend": backend, "device": device, "threads": threads, "memory": memory})
        handles: list[int] = []

        def release() -> None:
            for handle in handles:
                library.gridloom_pipeline_close(handle)

        self._close = weakref.finalize(self, runtime.close, release)
        self._close.atexit = False
        try:
            runtime.call(lambda: handles.append(_library.call(
                library.gridloom_pipeline_open, runtime.handle, described, (_library.Input * len(files))(*files),
                len(files))))
        except BaseException:
            self.close()
            raise
        self._handle = handles[0]

    def close(self) -> None:
        """Frees the pipeline's memory. The arrays that it has handed out stay valid."""
        self._close()

    def __enter__(self) -> Pipeline:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def set(self, overrides: Mapping[str, Any]) -> None:
        """Adds overrides. Only what they change is computed again. A call that fails changes nothing."""
        words = _library.settings(overrides_of(overrides))
        self._runtime.call(lambda: _library.call(library.gridloom_pipeline_set, self._handle, words))

    def _array_work(self, port: str, frame: int, place: int,
                    wrap: Callable[[_library.Array], Wrapped]) -> Callable[[], Wrapped]:
        def work() -> Wrapped:
            array = _library.Array()
            _library.call(library.gridloom_pipeline_array, self._handle, _library.encoded(port), _frame(frame), place,
                          array)
            return wrap(array)

        return work

    def array(self, port: str, frame: int = 0) -> NDArray[Any]:
        """What `save` would write to a .npy file for `port`, which is STAGE or STAGE.PORT."""
        return self._runtime.call(self._array_work(port, frame, _library.ON_HOST, numpy_view))

    def device_array(self, port: str, frame: int = 0) -> DeviceArray:
        """Like `array`, but on the GPU if the pipeline runs there."""
        return self._runtime.call(self._array_work(port, frame, _library.ON_DEVICE, DeviceArray))

    def table(self, stage: str) -> Table:
        """The columns of the CSV that a stage writes over all the frames."""
        return table_of(self._runtime.call(
            lambda: _library.call_for_bytes(library.gridloom_pipeline_table, self._handle, _library.encoded(stage))))

    def picture(self, frame: int = 0) -> Picture:
        """The picture of the first `save` of pictures, or else of the last stage."""
        return Picture(self._runtime.call(
            lambda: _library.call_for_bytes(library.gridloom_pipeline_picture, self._handle, _frame(frame))))
