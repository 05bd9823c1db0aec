"""Lets Ctrl-C wait for the end of a step, since half a step would leave the model unusable."""

import _thread
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

PATIENCE = 3.0  # seconds


@contextmanager
def unbroken() -> Iterator[None]:
    """Hold back one Ctrl-C until the block ends. After a few seconds, or a second one, it gets through."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    held: list[threading.Timer] = []

    def hold(number: int, frame: Any) -> None:
        held.append(threading.Timer(PATIENCE, _thread.interrupt_main))
        held[0].start()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    signal.signal(signal.SIGINT, hold)
    try:
        yield
    finally:
        for timer in held:
            timer.cancel()
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if held:
        raise KeyboardInterrupt
