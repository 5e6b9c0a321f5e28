def _refuse(*args, **kwargs):
    raise OSError(errno.ENETUNREACH, "Python has no network in this sandbox; curl and pip reach what its host allows")


def gethostname():
    return os.uname().nodename


socket.__init__ = getaddrinfo = gethostbyname = _refuse
