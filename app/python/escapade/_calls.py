"""Runs the library's calls on threads of their own, so that Ctrl-C ends the wait at once."""

import atexit
import os
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, Generic, TypeVar

from . import _native

Observer = Callable[[str, float], object]
Result = TypeVar("Result", _native.DetailedPicture, _native.Outcome)

_lock = threading.Lock()
# A call takes a renderer that no other is using. It keeps its kernels for the next.
_idle: dict[str, list[_native.Renderer]] = {}
_running: dict[threading.Thread, Callable[[], None]] = {}
_owner: int | None = None


class EscapadeWarning(UserWarning):
    """Tells of something that may spoil a result, but does not stop the work."""


class Call(Generic[Result]):
    """A call starts when it is made, and leaving its `with` block cancels it."""

    def __init__(
        self,
        device: object,
        work: Callable[[_native.Renderer, _native.Control], Result],
        progress: Observer | None,
        on_stop: Callable[[], object] = lambda: None,
    ) -> None:
        global _owner
        if _owner not in (None, os.getpid()):
            raise _native.FailedRun(
                "OpenCL does not survive a fork; start the workers with "
                'multiprocessing.get_context("spawn")'
            )
        _owner = os.getpid()
        self._progress = progress
        self._on_stop = on_stop
        self._control = _native.Control()
        self.future: Future[Result] = Future()
        thread = threading.Thread(
            target=self._run, args=(str(device), work), daemon=True
        )
        _running[thread] = self._stop
        thread.start()

    def __enter__(self) -> "Call[Result]":
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    def await_either(self, other: Future[Any] | None = None) -> None:
        """Waits for the call or the other future, and reports progress meanwhile."""
        futures: list[Future[Any]] = [self.future, other or self.future]
        while not wait(futures, 0.1, "FIRST_COMPLETED").done:
            if self._progress:
                self._progress(*self._control.status())

    def result(self) -> Result:
        self.await_either()
        result = self.future.result()
        for text in dict.fromkeys(result.warnings):
            warnings.warn(text, EscapadeWarning, stacklevel=4)
        return result

    def _stop(self) -> None:
        self._control.stop()
        self._on_stop()

    def _run(
        self, device: str, work: Callable[[_native.Renderer, _native.Control], Result]
    ) -> None:
        try:
            with _lock:
                idle = _idle.setdefault(device, [])
                renderer = idle.pop() if idle else _native.Renderer(device)
            try:
                result = work(renderer, self._control)
            finally:
                idle.append(renderer)
            self.future.set_result(result)
        except Exception as error:  # noqa: BLE001, since the caller raises it again
            self.future.set_exception(error)
        finally:
            del _running[threading.current_thread()]


def run(
    device: object,
    work: Callable[[_native.Renderer, _native.Control], Result],
    progress: Observer | None,
) -> Result:
    with Call(device, work, progress) as call:
        return call.result()


@atexit.register
def _close_devices() -> None:
    """Ends all work while the drivers are still there."""
    if _owner != os.getpid():
        return
    for thread, stop in list(_running.items()):
        stop()
        thread.join()
    _idle.clear()
