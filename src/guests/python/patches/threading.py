# There is one real thread. Another runs from start to end, once something waits, sleeps or exits.
import atexit as _atexit

_waiting = []
_running = []


class _Stuck(SystemExit):
    """Ends a daemon thread that waits for what cannot come while it runs."""


def _run_next():
    thread = _waiting.pop(0)
    _running.append(thread)
    try:
        thread.run()
    except SystemExit:
        pass
    except BaseException:
        thread._invoke_excepthook(thread)
    finally:
        _running.pop()


def _run_waiting():
    while _waiting:
        _run_next()


def _wait_until(is_done, timeout):
    from time import sleep

    while _waiting and not is_done():
        _run_next()
    if is_done():
        return True
    if timeout is not None:
        sleep(max(timeout, 0))
        return False
    if _running and _running[-1].daemon:
        raise _Stuck
    raise RuntimeError("this wait can never end: in this sandbox, each thread runs from start to end by itself")


def _start(self):
    if self._started.is_set():
        raise RuntimeError("threads can only be started once")
    self._ident = id(self)
    self._started.set()
    _waiting.append(self)


def _join(self, timeout=None):
    if not self._started.is_set():
        raise RuntimeError("cannot join thread before it is started")
    _wait_until(lambda: not self.is_alive(), timeout)


def _is_alive(self):
    if self in _waiting and not self.daemon:
        _waiting.insert(0, _waiting.pop(_waiting.index(self)))
        _run_next()
    return self in _waiting or self in _running or self is _main_thread


def _wait_for_notice(self, timeout=None):
    if not self._is_owned():
        raise RuntimeError("cannot wait on un-acquired lock")
    waiter = _allocate_lock()
    waiter.acquire()
    self._waiters.append(waiter)
    state = self._release_save()
    try:
        return _wait_until(lambda: not waiter.locked(), timeout)
    finally:
        self._acquire_restore(state)
        if waiter in self._waiters:
            self._waiters.remove(waiter)


@_atexit.register
def _finish_threads():
    while any(not thread.daemon for thread in _waiting):
        _waiting.sort(key=lambda thread: thread.daemon)
        _run_next()


def current_thread():
    return _running[-1] if _running else _main_thread


Thread.start = _start
Thread.join = _join
Thread.is_alive = _is_alive
Condition.wait = _wait_for_notice
