"""The functions of os, signal and fcntl that the interpreter's C library lacks. _sandbox.py puts them in place."""

import errno
import os

import _sandbox
from _kernel import call

_SIGPIPE, _SIGXFSZ = 13, 25


def _call_until_done(*args):
    """Makes a call again after a signal, unless the signal's handler raises."""
    _sandbox.before_waiting()
    while True:
        try:
            return call(*args)
        except InterruptedError:
            pass


def _naming(paths, *args):
    """Makes a call, and names the paths in its error."""
    try:
        return call(*args)
    except OSError as error:
        raise OSError(error.errno, error.strerror, paths[0], None, *paths[1:]) from None


def _path_at(path, directory):
    return os.fspath(path) if directory is None else call("path_at", directory, os.fspath(path))


def _launch(program, argv, env):
    argv = [os.fsencode(arg) for arg in argv]
    if any(b"\0" in arg for arg in argv):
        raise ValueError("embedded null byte")
    return os.fspath(program), argv, [(os.fsencode(name), os.fsencode(value)) for name, value in env.items()]


def spawn(program, argv, env, descriptors=(), close_fds=False, cwd=None, umask=None, group=None, restore_signals=False):
    """Starts a program. Each of the descriptors is the child's number and the parent's."""
    if cwd is not None:
        cwd = os.fspath(cwd)
        if not os.path.isdir(cwd):
            code = errno.ENOTDIR if os.path.exists(cwd) else errno.ENOENT
            raise OSError(code, os.strerror(code), cwd)
    options = (cwd, umask, group, [_SIGPIPE, _SIGXFSZ] if restore_signals else [])
    return _naming([os.fspath(program)], "spawn", _launch(program, argv, env), descriptors, close_fds, options)


def system(command):
    return waitpid(spawn("/bin/sh", ["sh", "-c", command], os.environ, restore_signals=True), 0)[1]


def execve(path, argv, env):
    _naming([path], "exec", _launch(os.path.abspath(path), argv, env))


def execv(path, argv):
    execve(path, argv, os.environ)


def waitpid(pid, options):
    return call("wait", pid, False) if options & os.WNOHANG else _call_until_done("wait", pid, True)


def wait():
    return waitpid(-1, 0)


def pidfd_open(pid, flags=0):
    return call("watch_process", pid)


def kill(pid, number):
    call("kill", pid, number)


def killpg(group, number):
    kill(-group, number)


def getppid():
    return call("process_ids", 0)[0]


def getpgid(pid):
    return call("process_ids", pid)[1]


def getpgrp():
    return getpgid(0)


def setpgid(pid, group):
    call("set_group", pid, group)


def setpgrp():
    setpgid(0, 0)


setsid = setpgrp


def link(src, dst, *, src_dir_fd=None, dst_dir_fd=None, follow_symlinks=True):
    _naming([src, dst], "link", _path_at(src, src_dir_fd), _path_at(dst, dst_dir_fd), follow_symlinks)


def mkfifo(path, mode=0o666, *, dir_fd=None):
    call("mkfifo", _path_at(path, dir_fd), mode)


def flock(file, operation):
    import fcntl

    kind = {fcntl.LOCK_SH: "shared", fcntl.LOCK_EX: "exclusive", fcntl.LOCK_UN: "none"}.get(operation & ~fcntl.LOCK_NB)
    if kind is None:
        raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))
    _call_until_done("lock_file", file if isinstance(file, int) else file.fileno(), kind, not operation & fcntl.LOCK_NB)


def setitimer(which, seconds, interval=0.0):
    if which != 0:
        raise OSError(errno.EINVAL, "this sandbox has only ITIMER_REAL")
    return tuple(ms / 1000 for ms in call("set_alarm", seconds * 1000, interval * 1000))


def getitimer(which):
    timer = setitimer(which, 0)
    setitimer(which, *timer)
    return timer


def alarm(seconds):
    left = setitimer(0, seconds)[0]
    return max(round(left), 1) if left else 0


def pause():
    call("sleep", float("inf"))
