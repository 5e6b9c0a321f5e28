"""Fits the interpreter to the sandbox. It runs at every start, so it imports next to nothing."""


def _adapt():
    import _signal
    import errno
    import os
    import site
    import sys
    import time
    from _frozen_importlib_external import SourceFileLoader

    from _kernel import call

    pid, watched, renumbering = call("describe")
    os.getpid = lambda: pid
    os.geteuid = os.getgid = os.getegid = os.getuid
    if watched:
        sys.stdout.reconfigure(line_buffering=True)

    # See error-numbers.ts.
    linux = dict(renumbering)
    messages = {new: os.strerror(old) for old, new in linux.items()}
    os.strerror = lambda number: messages.get(number, f"Unknown error {number}")
    vars(errno).update({name: linux[old] for name, old in vars(errno).items() if name[0] == "E" and old in linux})
    errno.errorcode = {new: errno.errorcode[old] for old, new in linux.items() if old in errno.errorcode}
    if sys.argv[0] not in ("", "-", "-c", "-m") and not os.path.exists(sys.argv[0]):
        script = os.path.abspath(sys.argv[0])
        print(f"{sys.orig_argv[0]}: can't open file {script!r}: [Errno 2] {os.strerror(2)}", file=sys.stderr)
        os._exit(2)

    local = "/usr/local/lib/python%d.%d/site-packages" % sys.version_info[:2]
    if "/usr" in site.PREFIXES and os.path.isdir(local):
        site.addsitedir(local)

    # Bytecode counts as fresh by size and whole seconds, so a quick edit would go unseen. Only libraries get any.
    sys.dont_write_bytecode = True
    plain_get_code = SourceFileLoader.get_code

    def get_code(self, name):
        before = sys.dont_write_bytecode
        sys.dont_write_bytecode = not (self.path.startswith("/usr/lib/") or "/site-packages/" in self.path)
        try:
            return plain_get_code(self, name)
        finally:
            sys.dont_write_bytecode = before

    # Tracebacks leave out the frames of the import system, which they know by this name.
    get_code.__code__ = get_code.__code__.replace(co_filename="<frozen importlib._bootstrap_external>")
    SourceFileLoader.get_code = get_code

    def sleep(seconds):
        if seconds < 0:
            raise ValueError("sleep length must be non-negative")
        deadline = time.monotonic() + seconds
        if "threading" in sys.modules:
            sys.modules["threading"]._sleep_until(deadline)
        while (left := deadline - time.monotonic()) > 0:
            call("sleep", left * 1000)

    plain_signal = _signal.signal

    def signal(number, handler):
        previous = plain_signal(number, handler)
        call("set_signal", number, "catch" if callable(handler) else "ignore" if handler == _signal.SIG_IGN else None)
        return previous

    plain_strftime = time.strftime

    def strftime(format, *moment):
        """The C library gives nothing at all for a format with one of glibc's own directives."""
        if text := plain_strftime(format, *moment):
            return text
        import re

        def convert(match):
            upper, rest = match.groups()
            own = {"k": "%_H", "l": "%_I", "P": "%p"}.get(rest, f"%{rest}")
            text = plain_strftime(own, *moment) or (match[0] if rest not in "zZ" else "")
            return text.upper() if upper else text.lower() if rest == "P" else text

        return re.sub(r"%(\^?)([-_0+]?\d*[EO]?.)", convert, format)

    def from_processes(name):
        return staticmethod(lambda *args, **options: getattr(__import__("_processes"), name)(*args, **options))

    # Like the built-in functions, these must not become methods where a class holds them.
    time.sleep, time.strftime, _signal.signal = map(staticmethod, (sleep, strftime, signal))
    for module, names in (
        (os, "system kill killpg link mkfifo execv execve wait waitpid pidfd_open getppid getpgid getpgrp setpgid setpgrp setsid"),
        (_signal, "alarm setitimer getitimer pause"),
    ):
        for name in names.split():
            setattr(module, name, from_processes(name))
    _signal.ITIMER_REAL = 0
    # The module is built in, so it has no file that a patch could be added to.
    import fcntl

    fcntl.flock = from_processes("flock")
    system = os.uname()
    os.uname = lambda: os.uname_result((system.sysname, "localhost", *system[2:]))


_adapt()
