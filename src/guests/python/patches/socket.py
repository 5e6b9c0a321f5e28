import _sandbox
from _kernel import call as _call

# The binary was built without these. They have Linux's numbers.
_missing = dict(
    SO_REUSEADDR=2, SO_ERROR=4, SO_BROADCAST=6, SO_SNDBUF=7, SO_RCVBUF=8, SO_KEEPALIVE=9, SO_LINGER=13, SO_REUSEPORT=15,
    SO_ACCEPTCONN=30, TCP_NODELAY=1,
)
__all__ += _missing.keys() - globals().keys()
globals().update(_missing)


def gethostname():
    return os.uname().nodename


def socketpair(family=None, type=SOCK_STREAM, proto=0):
    return tuple(socket(AF_INET if family is None else family, type, proto, fd) for fd in _call("socket_pair"))


def _shutdown(self, how):
    for direction in {SHUT_RD: ["read"], SHUT_WR: ["write"], SHUT_RDWR: ["read", "write"]}[how]:
        _call("shut_down", self.fileno(), direction)


def _setsockopt(self, level, option, *value):
    """A connection inside the sandbox has nothing to tune, and a port is free as soon as it is closed."""


def _connect_ex(self, address):
    """Gives Linux's number for an error, as the errno module has it."""
    number = _socket.socket.connect_ex(self, address)
    return _sandbox.LINUX_ERRORS.get(number, number)


def _after_other_threads(plain):
    """Makes a method wait for data in a way that runs the threads which may send it."""

    def method(self, *args, **options):
        def is_readable():
            import select

            poller = select.poll()
            poller.register(self, select.POLLIN)
            return bool(poller.poll(0))

        timeout = self.gettimeout()
        if timeout != 0 and _sandbox.before_waiting(lambda: self.fileno() >= 0 and is_readable(), timeout) == 0 and not is_readable():
            raise TimeoutError("timed out")
        return plain(self, *args, **options)

    return method


socket.shutdown, socket.setsockopt, socket.connect_ex = _shutdown, _setsockopt, _connect_ex
if not _sandbox.has_threads:
    for _name in ("accept", "recv", "recv_into"):
        setattr(socket, _name, _after_other_threads(getattr(socket, _name)))
