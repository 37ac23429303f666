"""Runs gridloom's configs, and gives their arrays, tables and pictures. docs/python.md is the manual."""
from ._arrays import DeviceArray
from ._errors import Error, RunWarning
from ._library import version as _version
from ._picture import Picture
from ._pipeline import Pipeline
from ._run import Run, run

__all__ = ["DeviceArray", "Error", "Picture", "Pipeline", "Run", "RunWarning", "run"]
__version__ = _version()
