"""Runs gridloom's configs, and gives their arrays, tables and pictures. docs/python.md is the manual."""
import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._arrays import DeviceArray
    from ._errors import Error, RunWarning
    from ._picture import Picture
    from ._pipeline import Pipeline
    from ._run import Run, run

__all__ = ["DeviceArray", "Error", "Picture", "Pipeline", "Run", "RunWarning", "run"]

# Each name is imported at its first use, so that the `gridloom` command starts without NumPy.
_MODULES = {"DeviceArray": "_arrays", "Error": "_errors", "RunWarning": "_errors", "Picture": "_picture",
            "Pipeline": "_pipeline", "Run": "_run", "run": "_run", "__version__": "_library"}

if not TYPE_CHECKING:
    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'gridloom' has no attribute {name!r}")
        value = globals()[name] = getattr(importlib.import_module(f".{_MODULES[name]}", __name__), name)
        return value


def __dir__() -> list[str]:
    return sorted({*globals(), *_MODULES})
