def _refuse(*args, **kwargs):
    raise OSError(errno.ENETUNREACH, "Python has no network in this sandbox; curl and pip reach what its host allows")


socket.__init__ = getaddrinfo = gethostbyname = _refuse
