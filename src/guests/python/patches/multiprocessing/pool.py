import _inline_pools

if not __import__("_sandbox").has_threads:
    ThreadPool = _inline_pools.ThreadPool
# The class itself stays, because the real ThreadPool builds on it.
Pool.__new__ = lambda cls, *args, **options: _inline_pools.Pool(*args, **options) if cls is Pool else object.__new__(cls)
