"""A progress bar in a notebook. Anywhere else nothing is shown."""
from __future__ import annotations

import sys
from typing import Any


class ProgressBar:
    def __init__(self) -> None:
        self._handle: Any = None

    def show(self, share: float, text: str) -> None:
        ipython = sys.modules.get("IPython")
        if ipython is None or not hasattr(ipython.get_ipython(), "kernel"):
            return
        import html
        line = f"{100 * share:.1f}%  {text}"
        forms = {"text/plain": line, "text/html": f'<progress value="{share:.4f}"></progress> {html.escape(line)}'}
        if self._handle is None:
            self._handle = sys.modules["IPython.display"].display(forms, raw=True, display_id=True)
        else:
            self._handle.update(forms, raw=True)

    def remove(self) -> None:
        if self._handle is not None:
            self._handle.update({"text/plain": ""}, raw=True)
