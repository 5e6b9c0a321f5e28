if not __import__("_sandbox").has_threads:

    def _select(self, timeout=None, _plain=_PollLikeSelector.select):
        return _plain(self, __import__("_sandbox").before_waiting(lambda: bool(_plain(self, 0)), timeout))

    _PollLikeSelector.select = _select
