"""What a process has used, and its limits. Those are the sandbox's, so a program cannot change them."""

import errno
import time
from collections import namedtuple

from _kernel import call

error = OSError
RUSAGE_SELF, RUSAGE_CHILDREN, RUSAGE_THREAD = 0, -1, 1
RLIM_INFINITY = -1
(
    RLIMIT_CPU, RLIMIT_FSIZE, RLIMIT_DATA, RLIMIT_STACK, RLIMIT_CORE, RLIMIT_RSS, RLIMIT_NPROC, RLIMIT_NOFILE,
    RLIMIT_MEMLOCK, RLIMIT_AS,
) = range(10)
RLIMIT_OFILE = RLIMIT_NOFILE

_FIELDS = "utime stime maxrss ixrss idrss isrss minflt majflt nswap inblock oublock msgsnd msgrcv nsignals nvcsw nivcsw"
struct_rusage = namedtuple("struct_rusage", [f"ru_{name}" for name in _FIELDS.split()], defaults=[0] * 13)

_LIMITS = {RLIMIT_STACK: 10 * 2**20, RLIMIT_CORE: 0, RLIMIT_NOFILE: 1024, RLIMIT_AS: 2**30, RLIMIT_DATA: 2**30}


def getpagesize():
    return 65536


def getrusage(who):
    """The time is that of `time.process_time`. Children are not counted."""
    if who not in (RUSAGE_SELF, RUSAGE_CHILDREN, RUSAGE_THREAD):
        raise ValueError("invalid who parameter")
    if who == RUSAGE_CHILDREN:
        return struct_rusage(0.0, 0.0, 0)
    return struct_rusage(time.process_time(), 0.0, call("memory_size") // 1024)


def getrlimit(resource):
    if resource not in range(RLIMIT_AS + 1):
        raise ValueError("invalid resource specified")
    return (_LIMITS.get(resource, RLIM_INFINITY),) * 2


def setrlimit(resource, limits):
    soft, _hard = limits
    present = getrlimit(resource)[0]
    # Asking for more is harmless, but a program that asks for less relies on the limit.
    if soft != RLIM_INFINITY and (present == RLIM_INFINITY or soft < present):
        raise OSError(errno.ENOTSUP, "this sandbox cannot enforce a lower limit")
