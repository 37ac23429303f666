"""The declarations of gridloom.h, for ctypes, which lets other threads run during each call."""
from __future__ import annotations

import ctypes
import os
from collections.abc import Iterable
from ctypes import POINTER, c_bool, c_char, c_char_p, c_double, c_int, c_int64, c_size_t, c_void_p
from typing import Any

from ._errors import USAGE, Error

EVENT_PROGRESS, EVENT_WARNING, EVENT_FAILURE = 1, 2, 3
ON_HOST, ON_DEVICE = 0, 1


class ErrorValue(ctypes.Structure):
    _fields_ = [("status", c_int), ("message", c_char * 2048)]


class Bytes(ctypes.Structure):
    _fields_ = [("data", c_void_p), ("size", c_size_t)]


class Config(ctypes.Structure):
    _fields_ = [("file", c_char_p), ("text", c_char_p), ("path", c_char_p), ("overrides", POINTER(c_char_p))]


class Input(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("data", c_char_p), ("size", c_size_t)]


class Array(ctypes.Structure):
    _fields_ = [("data", c_void_p), ("gpu", c_int), ("axes", c_int), ("dtype", c_char_p), ("shape", c_int64 * 8),
                ("release", c_void_p)]


Listener = ctypes.CFUNCTYPE(None, c_void_p, c_int, c_char_p, c_double)

library = ctypes.CDLL(os.path.join(os.path.dirname(os.path.abspath(__file__)), "libgridloom.so.1"))


def _declare(name: str, result: Any, *arguments: Any) -> None:
    function = getattr(library, f"gridloom_{name}")
    function.restype, function.argtypes = result, arguments


_SETTINGS, _ERROR = POINTER(c_char_p), POINTER(ErrorValue)
_declare("version", c_char_p)
_declare("bytes_free", None, POINTER(Bytes))
_declare("runtime_open", c_void_p, _SETTINGS, Listener, c_void_p, _ERROR)
_declare("runtime_close", None, c_void_p)
_declare("cancel", None, c_void_p, c_int)
_declare("run", c_bool, c_void_p, POINTER(Config), c_char_p, POINTER(Bytes), _ERROR)
_declare("pipeline_open", c_void_p, c_void_p, POINTER(Config), POINTER(Input), c_size_t, _ERROR)
_declare("pipeline_close", None, c_void_p)
_declare("pipeline_set", c_bool, c_void_p, _SETTINGS, _ERROR)
_declare("pipeline_array", c_bool, c_void_p, c_char_p, c_int64, c_int, POINTER(Array), _ERROR)
_declare("array_free", None, POINTER(Array))
_declare("pipeline_table", c_bool, c_void_p, c_char_p, POINTER(Bytes), _ERROR)
_declare("pipeline_picture", c_bool, c_void_p, c_int64, POINTER(Bytes), _ERROR)

__version__ = os.fsdecode(library.gridloom_version())


def encoded(text: str) -> bytes:
    """Refuses a text that C would cut short."""
    if "\0" in text:
        raise Error(f"{text[:80]!r} holds a zero character", USAGE)
    return os.fsencode(text)


def settings(words: Iterable[str]) -> ctypes.Array[c_char_p]:
    texts = [encoded(word) for word in words]
    return (c_char_p * (len(texts) + 1))(*texts)


def call(function: Any, *arguments: object) -> Any:
    """Calls a function whose last parameter is its error, and raises that error."""
    error = ErrorValue()
    result = function(*arguments, error)
    if not result:
        raise Error(error.message.decode(errors="replace"), error.status)
    return result


def call_for_bytes(function: Any, *arguments: object) -> bytes:
    """Calls a function whose last parameters are its result and its error."""
    result = Bytes()
    call(function, *arguments, result)
    try:
        return ctypes.string_at(result.data, result.size)
    finally:
        library.gridloom_bytes_free(result)
