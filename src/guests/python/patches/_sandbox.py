"""Fits the interpreter to the sandbox. `site` runs it at every start, so it imports next to nothing."""

import _signal
import errno
import fcntl
import os
import sys
import time
from _frozen_importlib_external import SourceFileLoader, spec_from_file_location

from _kernel import call

_pid, is_watched, has_threads, _renumbering = call("describe")
#: Linux's number for each of the C library's errors. See error-numbers.ts.
LINUX_ERRORS = dict(_renumbering)
LOCAL_PREFIX = "/usr/local"


def before_waiting(is_ready=None, timeout=None):
    """Call it before a wait for something outside the program. It gives the part of the timeout that is left.

    _serial_threads.py replaces it, to run the threads that the wait may depend on.
    """
    return timeout


def _use_linux_errors():
    messages = {new: os.strerror(old) for old, new in LINUX_ERRORS.items()}
    os.strerror = lambda number: messages.get(number, f"Unknown error {number}")
    vars(errno).update({name: LINUX_ERRORS[old] for name, old in vars(errno).items() if name[0] == "E" and old in LINUX_ERRORS})
    errno.errorcode = {new: errno.errorcode[old] for old, new in LINUX_ERRORS.items() if old in errno.errorcode}


class _Urllib3Finder:
    """On Emscripten, urllib3 would put JavaScript's fetch in the place of its sockets."""

    @staticmethod
    def find_spec(name, path=None, target=None):
        if name.endswith("urllib3.contrib.emscripten"):
            return spec_from_file_location(name, f"{os.path.dirname(__file__)}/_urllib3_sockets.py")
        return None


def _keep_bytecode_for_libraries():
    """Bytecode counts as fresh by size and whole seconds, so a quick edit of a project would go unseen."""
    sys.dont_write_bytecode = True
    plain_get_code = SourceFileLoader.get_code

    def get_code(self, name):
        sys.dont_write_bytecode = not (self.path.startswith("/usr/lib/") or "/site-packages/" in self.path)
        try:
            return plain_get_code(self, name)
        finally:
            sys.dont_write_bytecode = True

    # Tracebacks leave out the frames of the import system, which they know by this name.
    get_code.__code__ = get_code.__code__.replace(co_filename="<frozen importlib._bootstrap_external>")
    SourceFileLoader.get_code = get_code


def _sleep(seconds):
    if seconds < 0:
        raise ValueError("sleep length must be non-negative")
    left = before_waiting(None, seconds)
    deadline = time.monotonic() + left
    # Even a sleep of no length lets other threads run.
    call("sleep", left * 1000)
    while (left := deadline - time.monotonic()) > 0:
        call("sleep", left * 1000)


def _set_handler(number, handler, _plain=_signal.signal):
    previous = _plain(number, handler)
    call("set_signal", number, "catch" if callable(handler) else "ignore" if handler == _signal.SIG_IGN else None)
    return previous


def _strftime(format, *moment, _plain=time.strftime):
    """The C library gives nothing at all for a format with one of glibc's own directives."""
    if text := _plain(format, *moment):
        return text
    import re

    def convert(match):
        upper, rest = match.groups()
        own = {"k": "%_H", "l": "%_I", "P": "%p"}.get(rest, f"%{rest}")
        text = _plain(own, *moment) or (match[0] if rest not in "zZ" else "")
        return text.upper() if upper else text.lower() if rest == "P" else text

    return re.sub(r"%(\^?)([-_0+]?\d*[EO]?.)", convert, format)


def _replace_functions():
    def from_processes(name):
        return staticmethod(lambda *args, **options: getattr(__import__("_processes"), name)(*args, **options))

    # Like the built-in functions, these must not become methods where a class holds them.
    time.sleep, time.strftime, _signal.signal = map(staticmethod, (_sleep, _strftime, _set_handler))
    for module, names in (
        (os, "system kill killpg link mkfifo execv execve wait waitpid pidfd_open getppid getpgid getpgrp setpgid setpgrp setsid"),
        (_signal, "alarm setitimer getitimer pause"),
        (fcntl, "flock"),
    ):
        for name in names.split():
            setattr(module, name, from_processes(name))
    _signal.ITIMER_REAL = 0
    os.getpid = lambda: _pid
    os.geteuid = os.getgid = os.getegid = os.getuid
    system = os.uname()
    os.uname = lambda: os.uname_result((system.sysname, "localhost", *system[2:]))


_use_linux_errors()
_keep_bytecode_for_libraries()
_replace_functions()
sys.meta_path.insert(0, _Urllib3Finder)
