def _handle_get_simple_fail(link, reason, meth=None, _plain=_handle_get_simple_fail):
    """The sandbox explains a refused or failed request in the status line, so that must not stay hidden."""
    status = getattr(getattr(reason, "response", None), "status_code", None)
    _plain(link, reason, logger.warning if status == 403 or isinstance(reason, RetryError) else meth)
