"""A runtime of the library, with a thread that makes all the calls on it.

Python handles a signal only between bytecodes of its main thread. So the caller waits in Python, where it can hear
Ctrl-C, give warnings and draw progress, while the other thread is in C.
"""
from __future__ import annotations

import collections
import contextlib
import os
import queue
import signal
import threading
import warnings
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from . import _library
from ._errors import USAGE, Error, RunWarning
from ._library import library
from ._progress import ProgressBar

Result = TypeVar("Result")
_POLL_SECONDS = 0.1


class _Task:
    def __init__(self, work: Callable[[], Any]) -> None:
        self.work = work
        self.result: Any = None
        self.error: Exception | None = None
        self.running = threading.Lock()
        self.running.acquire()


def _serve(tasks: queue.SimpleQueue[_Task | None]) -> None:
    while (task := tasks.get()) is not None:
        try:
            task.result = task.work()
        except Exception as error:
            task.error = error
        running = task.running
        # The result must not outlive the caller's use of it.
        del task
        running.release()


class Runtime:
    def __init__(self, options: Mapping[str, object]) -> None:
        """`options` are the command line's. An option that is None keeps its default."""
        events: collections.deque[tuple[int, str, float]] = collections.deque()
        self._events = events
        self._listener = _library.Listener(
            lambda _, event, text, share: events.append((event, text.decode(errors="replace"), share)))
        words = _library.settings(f"{name}={value}" for name, value in options.items() if value is not None)
        self.handle = _library.call(library.gridloom_runtime_open, words, self._listener, None)
        self._process = os.getpid()
        self._turn = threading.RLock()
        self._is_closed = False
        self._tasks: queue.SimpleQueue[_Task | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=_serve, args=(self._tasks,), name="gridloom", daemon=True)
        self._thread.start()

    def call(self, work: Callable[[], Result]) -> Result:
        """Runs `work` on the runtime's thread. Calls from several threads take turns."""
        if os.getpid() != self._process:
            raise Error("a pipeline works only in the process that has opened it", USAGE)
        with self._turn:
            if self._is_closed:
                raise Error("the pipeline is closed", USAGE)
            task, failures = _Task(work), list[str]()
            self._await(task, failures)
        if isinstance(task.error, Error):
            raise Error(str(task.error), task.error.status, failures)
        if task.error:
            raise task.error
        result: Result = task.result
        return result

    def _await(self, task: _Task, failures: list[str]) -> None:
        bar = ProgressBar()
        library.gridloom_cancel(self.handle, 0)
        try:
            self._tasks.put(task)
            is_done = False
            while not is_done:
                is_done = task.running.acquire(timeout=_POLL_SECONDS)
                self._tell(bar, failures)
        except BaseException:
            self._cancel()
            raise
        finally:
            bar.remove()

    def _tell(self, bar: ProgressBar, failures: list[str]) -> None:
        while self._events:
            event, text, share = self._events.popleft()
            if event == _library.EVENT_PROGRESS:
                bar.show(share, text)
            elif event == _library.EVENT_WARNING:
                warnings.warn(text, RunWarning, stacklevel=5)
            elif event == _library.EVENT_FAILURE:
                failures.append(text)

    def _cancel(self) -> None:
        """Waits until the work has saved its state, even through another Ctrl-C."""
        library.gridloom_cancel(self.handle, signal.SIGINT)
        while True:
            with contextlib.suppress(KeyboardInterrupt):
                last = _Task(self._events.clear)
                self._tasks.put(last)
                last.running.acquire()
                return

    def close(self, first: Callable[[], None] = lambda: None) -> None:
        """Calls `first` on the runtime's thread, and then closes the runtime. The collector may call this anywhere."""
        def release() -> None:
            first()
            library.gridloom_runtime_close(self.handle)

        if os.getpid() != self._process:
            return
        with self._turn:
            self._is_closed = True
            self._tasks.put(_Task(release))
            self._tasks.put(None)
        if threading.current_thread() is not self._thread:
            self._thread.join()
