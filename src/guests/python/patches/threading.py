# There is one real thread. Another runs from start to end, once something waits, sleeps or exits.
import _thread
import atexit as _atexit

_waiting = []
_running = []


class _Stuck(SystemExit):
    """Ends a daemon thread that waits for what cannot come while it runs."""


def _due(thread):
    """When a thread can run. Only a timer has to wait."""
    return thread._due if isinstance(thread, Timer) and not thread.finished.is_set() else 0


def _run(thread):
    _waiting.remove(thread)
    _running.append(thread)
    if isinstance(thread, Timer):
        thread.interval = _due(thread) - _time()
    try:
        thread.run()
    except SystemExit:
        pass
    except BaseException:
        thread._invoke_excepthook(thread)
    finally:
        _running.pop()


def _run_waiting(deadline, is_done=lambda: False):
    while _waiting and not is_done() and _due(first := min(_waiting, key=_due)) <= deadline:
        _run(first)


def _wait_until(is_done, timeout):
    from time import sleep

    deadline = float("inf") if timeout is None else _time() + timeout
    _run_waiting(deadline, is_done)
    if is_done():
        return True
    if timeout is not None:
        sleep(max(deadline - _time(), 0))
        return False
    if _running and _running[-1].daemon:
        raise _Stuck
    raise RuntimeError("this wait can never end: in this sandbox, each thread runs from start to end by itself")


def _before_waiting():
    """Lets the other threads go first, since what this one is about to wait for may be up to them."""
    _sleep_until(_time())


def _sleep_until(deadline):
    # A thread that ran now could not wait for the sleeper to let go of its lock.
    if not current_thread()._holds:
        _run_waiting(deadline)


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
            _wait_until(lambda: not self.locked(), None if timeout < 0 else timeout)
        return self._lock.acquire(False)

    def release(self):
        self._lock.release()

    def __exit__(self, *exception):
        self.release()


class BoundedSemaphore(BoundedSemaphore):
    acquire = Semaphore.acquire


class _LostWaiter:
    """Stands for a thread that was ended while it waited, so that what was meant for it is not lost in silence."""

    def __init__(self, name):
        self._name = name

    def release(self):
        print(f"{self._name} does not go on: in this sandbox, a daemon thread ends when it has to wait", file=_sys.stderr)
        # This has `notify` go on to the next waiter.
        raise RuntimeError


def _start(self):
    if self._started.is_set():
        raise RuntimeError("threads can only be started once")
    self._ident = id(self)
    if isinstance(self, Timer):
        self._due = _time() + self.interval
    self._started.set()
    _waiting.append(self)


def _join(self, timeout=None):
    if not self._started.is_set():
        raise RuntimeError("cannot join thread before it is started")
    _wait_until(lambda: not self.is_alive(), timeout)


def _is_alive(self):
    if self in _waiting and not self.daemon and _due(self) <= _time():
        _run(self)
    return self in _waiting or self in _running or self is _main_thread


def _wait_for_notice(self, timeout=None):
    if not self._is_owned():
        raise RuntimeError("cannot wait on un-acquired lock")
    waiter = _thread.allocate_lock()
    waiter.acquire()
    self._waiters.append(waiter)
    state = self._release_save()
    try:
        return _wait_until(lambda: not waiter.locked(), timeout)
    except _Stuck:
        self._waiters.append(_LostWaiter(current_thread().name))
        raise
    finally:
        self._acquire_restore(state)
        if waiter in self._waiters:
            self._waiters.remove(waiter)


@_atexit.register
def _finish_threads():
    while needed := [thread for thread in _waiting if not thread.daemon]:
        _run(min(needed, key=_due))


def current_thread():
    return _running[-1] if _running else _main_thread


def get_ident():
    return current_thread()._ident


def enumerate():
    return [_main_thread, *_running, *_waiting]


def active_count():
    return len(enumerate())


def __getattr__(name):
    # The usual one tells threads apart by the real thread. This one asks `current_thread`, and so imports this module.
    if name != "local":
        raise AttributeError(f"module 'threading' has no attribute {name!r}")
    from _threading_local import local

    return local


del local
for _kind in (Lock, Semaphore, BoundedSemaphore):
    _count_holds(_kind)
# The RLock that is written in Python builds on Lock and get_ident.
_allocate_lock, _CRLock = Lock, None
Thread._holds = 0
Thread.start = _start
Thread.join = _join
Thread.is_alive = _is_alive
Condition.wait = _wait_for_notice
