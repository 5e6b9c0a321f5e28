"""Threads for an engine that cannot switch stacks.

A thread runs from start to end, inside the wait of another. So it holds up that other one, and cannot wait for it.
Where that would give a wrong result or a hang, the program ends with a message.
"""

import _thread
import atexit
import os
import sys
import threading
from time import monotonic

import _sandbox
from _kernel import call

_FOREVER = float("inf")
#: How long a thread that sleeps on and on may hold up another that could go on.
_PATIENCE = 5
_POLL_SECONDS = 0.02
_REMEDY = "threads cannot take turns here. That needs JavaScript Promise Integration, as in a current browser or Node 25"

_unstarted = []
_running = []
#: The waits that are in progress, the innermost last.
_waits = []
#: The last wait of each daemon thread that had to be ended.
_abandoned = []


class _Abandon(SystemExit):
    """Ends a daemon thread that would hold up the others for ever."""


class _Wait:
    def __init__(self, is_ready, timeout, is_tick):
        self.thread = current_thread()
        self.is_ready = is_ready or (lambda: False)
        self.deadline = _FOREVER if timeout is None else monotonic() + timeout
        #: A timed wait for an Event, as in the loop that redraws a progress bar.
        self.is_tick = is_tick
        self.held_up_since = None

    def is_over(self):
        return monotonic() >= self.deadline or self.is_ready()


def _fail(problem):
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except (AttributeError, OSError, ValueError):
            pass
    os.write(2, f"python3: {problem}: {_REMEDY}\n".encode())
    os._exit(1)


def _due(thread):
    """When a thread can run. Only a timer has to wait."""
    return thread._due if isinstance(thread, threading.Timer) and not thread.finished.is_set() else 0


def _run(thread):
    _unstarted.remove(thread)
    _running.append(thread)
    if isinstance(thread, threading.Timer):
        thread.interval = _due(thread) - monotonic()
    try:
        thread._context.run(thread.run)
    except SystemExit:
        pass
    except BaseException:
        thread._invoke_excepthook(thread)
    finally:
        _running.pop()


def _check_abandoned(is_leaving=False):
    """Ends the program if a thread that was abandoned should go on now."""
    for wait in _abandoned[:]:
        if wait.is_tick and not wait.is_ready() and wait.is_over() and not is_leaving:
            _abandoned.remove(wait)
            print(f"python3: {wait.thread.name} no longer runs: {_REMEDY}", file=sys.stderr)
        elif not wait.is_tick and (wait.is_ready() if is_leaving else wait.is_over()):
            _fail(f"{wait.thread.name} cannot go on")


def _give_up_if_stuck(wait, is_hopeless):
    """Call it before the innermost wait sleeps. It is hopeless if only another thread could end it."""
    held_up = [other for other in _waits[:-1] if other.is_over()]
    if _running and wait.thread.daemon and (held_up or is_hopeless):
        _abandoned.append(wait)
        raise _Abandon
    if is_hopeless:
        _fail(f"{wait.thread.name} waits for something that cannot come")
    for other in held_up:
        other.held_up_since = other.held_up_since or monotonic()
        if monotonic() - other.held_up_since > _PATIENCE:
            _fail(f"{wait.thread.name} keeps {other.thread.name} from going on")


def _wait(is_ready, timeout, is_outside=False, is_tick=False):
    """Runs other threads until `is_ready` holds or the time is up, and says which it was."""
    wait = _Wait(is_ready, timeout, is_tick)
    # A thread that ran now could not wait for a lock that this one holds.
    runs_others = not (is_outside and wait.thread._holds)
    _waits.append(wait)
    try:
        while not wait.is_ready():
            first = min(_unstarted, key=_due, default=None) if runs_others else None
            if first and _due(first) <= monotonic():
                _run(first)
            elif monotonic() >= wait.deadline:
                _check_abandoned()
                return False
            else:
                _check_abandoned()
                _give_up_if_stuck(wait, timeout is None and not is_outside and not first)
                call("sleep", min(wait.deadline - monotonic(), _POLL_SECONDS) * 1000)
        return True
    finally:
        _waits.pop()


def _before_waiting(is_ready=None, timeout=None):
    if not (_unstarted or _running or _abandoned):
        return timeout
    _wait(is_ready, 0 if is_ready is None and timeout is None else timeout, is_outside=True)
    return None if timeout is None else 0


def _count_holds(kind):
    acquire, release = kind.acquire, kind.release

    def counted_acquire(self, *args, **kwargs):
        is_acquired = acquire(self, *args, **kwargs)
        current_thread()._holds += is_acquired
        return is_acquired

    def counted_release(self, *args, **kwargs):
        release(self, *args, **kwargs)
        thread = current_thread()
        thread._holds = max(thread._holds - 1, 0)

    kind.acquire = kind.__enter__ = counted_acquire
    kind.release = counted_release


class Lock:
    def __init__(self):
        self._lock = _thread.allocate_lock()
        self.locked, self._at_fork_reinit = self._lock.locked, self._lock._at_fork_reinit

    def acquire(self, blocking=True, timeout=-1):
        if blocking and self.locked():
            _wait(lambda: not self.locked(), None if timeout < 0 else timeout)
        return self._lock.acquire(False)

    def release(self):
        self._lock.release()

    def __exit__(self, *exception):
        self.release()


class BoundedSemaphore(threading.BoundedSemaphore):
    acquire = threading.Semaphore.acquire


def _start(self):
    if self._started.is_set():
        raise RuntimeError("threads can only be started once")
    self._ident = id(self)
    self._context = self._context or threading._contextvars.Context()
    if isinstance(self, threading.Timer):
        self._due = monotonic() + self.interval
    self._started.set()
    _unstarted.append(self)


def _is_unfinished(thread):
    is_abandoned = any(wait.thread is thread and not wait.is_tick for wait in _abandoned)
    return is_abandoned or thread in _unstarted or thread in _running or thread is threading._main_thread


def _join(self, timeout=None):
    if not self._started.is_set():
        raise RuntimeError("cannot join thread before it is started")
    if self is current_thread():
        raise RuntimeError("cannot join current thread")
    _wait(lambda: not _is_unfinished(self), timeout)


def _is_alive(self):
    if self in _unstarted and not self.daemon and _due(self) <= monotonic():
        _run(self)
    return _is_unfinished(self)


def _wait_for_notice(self, timeout=None):
    if not self._is_owned():
        raise RuntimeError("cannot wait on un-acquired lock")
    waiter = _thread.allocate_lock()
    waiter.acquire()
    self._waiters.append(waiter)
    state = self._release_save()
    try:
        is_notified = _wait(lambda: not waiter.locked(), timeout)
    finally:
        self._acquire_restore(state)
    # The waiter of an abandoned thread stays, so that a notice for it shows that work is being lost.
    if waiter in self._waiters:
        self._waiters.remove(waiter)
    return is_notified


def _wait_for_event(self, timeout=None):
    return self.is_set() or _wait(self.is_set, timeout, is_tick=timeout is not None)


@atexit.register
def _finish_threads():
    while needed := [thread for thread in _unstarted if not thread.daemon]:
        _run(min(needed, key=_due))
    _check_abandoned(is_leaving=True)


def current_thread():
    return _running[-1] if _running else threading._main_thread


def _all_threads():
    return [threading._main_thread, *_running, *_unstarted]


def _missing_attribute(name):
    # The usual one tells threads apart by the real thread. This one asks `current_thread`, and so imports threading.
    if name != "local":
        raise AttributeError(f"module 'threading' has no attribute {name!r}")
    from _threading_local import local

    return local


for _kind in (Lock, threading.Semaphore, BoundedSemaphore):
    _count_holds(_kind)
del threading.local
vars(threading).update(
    Lock=Lock,
    BoundedSemaphore=BoundedSemaphore,
    current_thread=current_thread,
    get_ident=lambda: current_thread()._ident,
    enumerate=_all_threads,
    active_count=lambda: len(_all_threads()),
    __getattr__=_missing_attribute,
    # The RLock that is written in Python builds on Lock and get_ident.
    _allocate_lock=Lock,
    _CRLock=None,
)
threading.Thread._holds = 0
threading.Thread.start, threading.Thread.join, threading.Thread.is_alive = _start, _join, _is_alive
threading.Condition.wait, threading.Event.wait = _wait_for_notice, _wait_for_event
_sandbox.before_waiting = _before_waiting
