def _send(self, request, _plain=PipSession.send, **options):
    # A browser asks a server before it sends these, and PyPI says no.
    request.headers.pop("Cache-Control", None)
    request.headers["User-Agent"] = urllib3.util.SKIP_HEADER
    return _plain(self, request, **options)


def _increment(self, *args, error=None, _plain=urllib3.Retry.increment, **options):
    """A host that the sandbox does not allow will not be allowed a moment later."""
    import errno

    is_refused = getattr(getattr(error, "__cause__", None), "errno", None) == errno.ENETUNREACH
    return _plain(self.new(total=0) if is_refused else self, *args, error=error, **options)


def user_agent():
    """It is not sent, and the real one takes long to put together."""
    return "pip"


PipSession.send, urllib3.Retry.increment = _send, _increment
