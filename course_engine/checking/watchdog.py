"""Stop a learner's function that never returns."""

import ctypes
import threading
import time
from collections.abc import Callable

# A right answer takes well under a second. Processor time is counted, so a busy machine fails none.
PROCESSOR_SECONDS = 5
# A function that sleeps, or waits for input, uses no processor time.
CLOCK_SECONDS = 30


class Stopped(BaseException):
    """The call ran for too long. Like an interrupt, it passes through ``except Exception``."""


def repeat(task: Callable[[], None], times: int) -> None:
    """Call `task` several times, and raise `Stopped` inside any one call that runs for too long.

    A second thread watches the time, because Windows has no alarm signal.
    """
    thread = ctypes.c_ulong(threading.get_ident())
    processor, clock = time.process_time(), time.monotonic()
    running, finished = True, threading.Event()

    def watch() -> None:
        # It raises again and again, because a bare `except:` in the loop may catch some.
        while not finished.wait(0.05) and running:
            busy, waited = time.process_time() - processor, time.monotonic() - clock
            if busy > PROCESSOR_SECONDS or waited > CLOCK_SECONDS:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(Stopped))

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        for _ in range(times):
            processor, clock = time.process_time(), time.monotonic()
            task()
    finally:
        running = False  # A late `Stopped` can interrupt a call, but not this assignment.
        finished.set()
        watcher.join()
