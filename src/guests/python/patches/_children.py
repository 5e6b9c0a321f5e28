"""Runs the sandbox's programs. Each runs from start to end while Python waits."""

import atexit
import errno
import os
import posix
from _json import encode_basestring_ascii as _quote

TIMED_OUT = 0x10000
FAILED = 0x20000

# The Popen objects whose programs have not run yet.
waiting = []


def run(argv, cwd, env, fds, timeout=None):
    """Gives a status as os.wait does, or TIMED_OUT."""
    # A script's own json.py would take the place of the module, so the order is written without it.
    texts = lambda items: ",".join(_quote(os.fsdecode(item)) for item in items)
    status = posix.system(
        f'{{"argv":[{texts(argv)}],"cwd":{texts([cwd])},"fds":{list(fds)},'
        f'"env":[{",".join(f"[{texts(pair)}]" for pair in env.items())}],'
        f'"timeoutMs":{"null" if timeout is None else timeout * 1000}}}'
    )
    code = errno.EBADF if status < 0 else errno._linux.get(status - FAILED)
    if code == errno.ENOSYS:
        raise OSError(errno.ENOSYS, "Python can run programs only in a browser with JavaScript Promise Integration")
    if code:
        raise OSError(code, os.strerror(code), argv[0])
    return status


@atexit.register
def run_waiting(before=None):
    """Runs the programs that were started earlier than `before`, as they would have run by now."""
    for child in waiting[: waiting.index(before) if before else None]:
        # A later program may be the one that writes this one's input.
        if not (before and child.stdin):
            child.poll()


def _run_plainly(argv, env=os.environ):
    run_waiting()
    return run(argv, os.getcwd(), env, (0, 1, 2))


def _succeeds(*argv):
    with open(os.devnull, "r+b", 0) as null:
        return run(argv, os.getcwd(), {}, [null.fileno()] * 3) == 0


def _error(code, *paths):
    return OSError(code, os.strerror(code), *paths)


def system(command):
    return _run_plainly(["/bin/sh", "-c", command])


def kill(pid, number):
    import _signal

    # A signal from outside would end Python without its handler.
    if pid == os.getpid() and number != 0 and _signal.getsignal(number) != _signal.SIG_DFL:
        return _signal.raise_signal(number)
    # A program that has not run yet has no number of its own.
    for child in waiting:
        if child.pid == pid:
            return child.send_signal(number) if number != 0 else None
    if not _succeeds("/usr/bin/kill", f"-{int(number)}", "--", str(pid)):
        raise _error(errno.ESRCH)


def link(source, target):
    os.lstat(source)
    if os.path.lexists(target):
        raise _error(errno.EEXIST, source, None, target)
    if not _succeeds("/usr/bin/ln", "-T", "--", source, target):
        raise _error(errno.EPERM, source, None, target)


def execve(path, argv, env):
    os.stat(path)
    status = _run_plainly([os.path.abspath(path), *argv[1:]], env)
    os._exit(status >> 8 if status & 127 == 0 else 128 + (status & 127))


def execv(path, argv):
    execve(path, argv, os.environ)
