"""Semaphores for multiprocessing. Each is a FIFO that holds one byte for each unit, so that processes can share it."""

import fcntl
import os
import selectors
import termios
import threading
from time import monotonic

flags = {}
_RECURSIVE_MUTEX = 0


def _path_of(name):
    return f"/tmp/.semaphore-{name.lstrip('/')}"


def sem_unlink(name):
    os.unlink(_path_of(name))


class SemLock:
    SEM_VALUE_MAX = 2**31 - 1
    #: A bounded queue asks for the largest value to mean that it has no bound.
    _is_unbounded = False
    handle = None

    def __init__(self, kind, value, maxvalue, name, unlink):
        if value < 0:
            raise ValueError("semaphore initial value must be >= 0")
        os.mkfifo(_path_of(name), 0o600)
        self._open(kind, maxvalue, name, value == self.SEM_VALUE_MAX)
        if not self._is_unbounded:
            os.write(self.handle, bytes(value))

    @classmethod
    def _rebuild(cls, handle, kind, maxvalue, name):
        self = cls.__new__(cls)
        self._open(kind, maxvalue, name, handle < 0)
        return self

    def _open(self, kind, maxvalue, name, is_unbounded):
        self.kind, self.maxvalue, self.name, self._is_unbounded = kind, maxvalue, name, is_unbounded
        self._fd = os.open(_path_of(name), os.O_RDWR | os.O_NONBLOCK)
        self.handle = -1 if is_unbounded else self._fd
        self._after_fork()

    def __del__(self, _close=os.close):
        if self.handle is not None:
            _close(self._fd)

    def _take(self):
        """An unbounded semaphore keeps a byte for each unit that is taken, and not for each that is left."""
        try:
            return bool(os.write(self._fd, b"\0") if self._is_unbounded else os.read(self._fd, 1))
        except BlockingIOError:
            return False

    def acquire(self, block=True, timeout=None):
        deadline = None if timeout is None else monotonic() + timeout
        while not (self.kind == _RECURSIVE_MUTEX and self._is_mine() or self._take()):
            if not block or deadline is not None and monotonic() >= deadline:
                return False
            with selectors.DefaultSelector() as selector:
                selector.register(self._fd, selectors.EVENT_READ)
                selector.select(None if deadline is None else deadline - monotonic())
        self._held += 1
        self._owner = threading.get_ident()
        return True

    def release(self):
        is_recursive = self.kind == _RECURSIVE_MUTEX
        if is_recursive and not self._is_mine():
            raise AssertionError("attempt to release recursive lock not owned by thread")
        if not is_recursive and self._get_value() >= self.maxvalue:
            raise ValueError("semaphore or lock released too many times")
        self._held -= 1
        if self._is_unbounded:
            os.read(self._fd, 1)
        elif not is_recursive or self._held == 0:
            os.write(self._fd, b"\0")

    def __enter__(self):
        return self.acquire()

    def __exit__(self, *exception):
        self.release()

    def _get_value(self):
        waiting = int.from_bytes(fcntl.ioctl(self._fd, termios.FIONREAD, bytes(4)), "little")
        return self.SEM_VALUE_MAX - waiting if self._is_unbounded else waiting

    def _is_zero(self):
        return self._get_value() == 0

    def _count(self):
        return self._held

    def _is_mine(self):
        return self._held > 0 and self._owner == threading.get_ident()

    def _after_fork(self):
        self._held, self._owner = 0, None
