"""Runs the sandbox's programs. Each runs from start to end while Python waits."""

import atexit
import errno
import json
import os
import posix

TIMED_OUT = 0x10000
FAILED = 0x20000

# The Popen objects whose programs have not run yet.
waiting = []


def run(argv, cwd, env, fds, timeout=None):
    """Gives a status as os.wait does, or TIMED_OUT."""
    order = {
        "argv": argv,
        "cwd": cwd,
        "env": {os.fsdecode(name): os.fsdecode(value) for name, value in env.items()},
        "fds": fds,
        "timeoutMs": None if timeout is None else timeout * 1000,
    }
    status = posix.system(json.dumps(order))
    code = errno.EBADF if status < 0 else errno._linux.get(status - FAILED)
    if code == errno.ENOSYS:
        raise OSError(errno.ENOSYS, "Python can run programs only in a browser with JavaScript Promise Integration")
    if code:
        raise OSError(code, os.strerror(code), argv[0])
    return status


@atexit.register
def run_waiting():
    for child in list(waiting):
        child.poll()
