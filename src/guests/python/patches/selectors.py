def _select(self, timeout=None, _plain=_PollLikeSelector.select):
    if "threading" in sys.modules:
        sys.modules["threading"]._before_waiting()
    return _plain(self, timeout)


_PollLikeSelector.select = _select
