"""Writes Python values as the YAML that the library reads."""
from __future__ import annotations

import numbers
import os
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any, Union

import numpy as np

from . import _library
from ._errors import CONFIG, Error

ConfigLike = Union[str, "os.PathLike[str]", Mapping[str, Any]]

# The library's own limit is lower. This one stops a list that holds itself.
_DEEPEST = 100
_PLAIN = re.compile(r"[A-Za-z0-9_.+/-]*[A-Za-z0-9_]")
_ESCAPED = re.compile(r'["\\\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]')


def _text(text: str) -> str:
    """Quotes only where YAML needs it, since an override's text is part of the default folder's name."""
    if _PLAIN.fullmatch(text) and text != "null":
        return text
    return '"' + _ESCAPED.sub(lambda found: f"\\u{ord(found[0]):04x}", text) + '"'


def _real(number: Any) -> str:
    return str(number) if isinstance(number, np.longdouble) else repr(float(number))


def _scalar(value: object) -> str:
    if isinstance(value, (str, os.PathLike)):
        return _text(os.fspath(value))
    if isinstance(value, (bool, np.bool_)):
        return "true" if value else "false"
    if isinstance(value, (numbers.Integral, Decimal)):
        return str(value if isinstance(value, Decimal) else int(value))
    if isinstance(value, numbers.Real):
        return _real(value)
    if isinstance(value, numbers.Complex):
        imaginary = _real(value.imag)
        return f"{_real(value.real)}{'' if imaginary.startswith('-') else '+'}{imaginary}i"
    if value is None:
        return "null"
    raise Error(f"a config cannot hold a value of type {type(value).__name__}", CONFIG)


def yaml_of(value: object, depth: int = 0) -> str:
    if depth > _DEEPEST:
        raise Error(f"a value is nested more than {_DEEPEST} deep", CONFIG)
    if isinstance(value, np.ndarray):
        value = list(value) if value.ndim else value[()]
    if isinstance(value, Mapping):
        stated = (f"{_scalar(key)}: {yaml_of(item, depth + 1)}" for key, item in value.items() if item is not None)
        return "{" + ", ".join(stated) + "}"
    if isinstance(value, Sequence) and not isinstance(value, (str, bytes)):
        return "[" + ", ".join(yaml_of(item, depth + 1) for item in value) + "]"
    return _scalar(value)


def overrides_of(overrides: Mapping[str, Any] | None) -> list[str]:
    for key in overrides or {}:
        if "=" in key:
            raise Error(f"there is no setting `{key}`", CONFIG)
    return [f"{key}={yaml_of(value)}" for key, value in (overrides or {}).items()]


def config_of(config: ConfigLike, overrides: Mapping[str, Any] | None, folder: str = "") -> _library.Config:
    """Relative paths start at `folder`, which is by default the working folder at the time of their use."""
    words = _library.settings(overrides_of(overrides))
    if isinstance(config, Mapping):
        return _library.Config(None, _library.encoded(yaml_of(config)), os.fsencode(os.path.join(folder, "config")),
                               words)
    return _library.Config(_library.encoded(os.path.join(folder, os.path.expanduser(config))), None, None, words)
