"""What gridloom raises and warns of."""
from __future__ import annotations

from collections.abc import Sequence

USAGE = 64
MISSING = 66
CONFIG = 78


class Error(Exception):
    """A failure, with the command line's message and its exit `status`.

    For a sweep, `failures` has the message of each job that has failed.
    """

    def __init__(self, message: str, status: int, failures: Sequence[str] = ()) -> None:
        super().__init__(message, status, failures)
        self.status = status
        self.failures = list(failures)
        self.__notes__ = list(failures)

    def __str__(self) -> str:
        return str(self.args[0])


class RunWarning(UserWarning):
    """What the command line prints as a warning."""
