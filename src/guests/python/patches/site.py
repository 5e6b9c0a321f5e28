import _sandbox


def getsitepackages(prefixes=None, _plain=getsitepackages):
    """As on Debian, what pip installs outside a virtual environment is below /usr/local."""
    return _plain([_sandbox.LOCAL_PREFIX if prefix == "/usr" else prefix for prefix in (PREFIXES if prefixes is None else prefixes)])


if _sandbox.is_watched and sys.stdout:
    sys.stdout.reconfigure(line_buffering=True)
# The interpreter's own message would have the C library's number for the error.
if sys.argv[0] not in ("", "-", "-c", "-m") and not os.path.exists(sys.argv[0]):
    print(f"{sys.orig_argv[0]}: can't open file {os.path.abspath(sys.argv[0])!r}: [Errno 2] {os.strerror(2)}", file=sys.stderr)
    os._exit(2)
