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


def _accept(self, _plain=socket.accept):
    if "threading" in sys.modules and self.getblocking():
        sys.modules["threading"]._before_waiting()
    return _plain(self)


socket.shutdown, socket.setsockopt, socket.accept = _shutdown, _setsockopt, _accept
