"""Fits the interpreter to the sandbox. It runs at every start, so it imports next to nothing."""


def _adapt():
    import os
    import site
    import sys
    import time
    from _frozen_importlib_external import SourceFileLoader

    pid, watched = map(int, os.environ.pop("TABSHELL_PYTHON").split())
    os.getpid = lambda: pid
    if watched:
        sys.stdout.reconfigure(line_buffering=True)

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
        import select

        if seconds < 0:
            raise ValueError("sleep length must be non-negative")
        deadline = time.monotonic() + seconds
        if "threading" in sys.modules:
            sys.modules["threading"]._run_waiting()
        if "_children" in sys.modules:
            sys.modules["_children"].run_waiting()
        while (left := deadline - time.monotonic()) > 0:
            select.poll().poll(min(left, 86400) * 1000)

    def system(command):
        import _children

        return _children.run(["/bin/sh", "-c", os.fsdecode(command)], os.getcwd(), os.environ, (0, 1, 2))

    time.sleep = sleep
    os.system = system


_adapt()
