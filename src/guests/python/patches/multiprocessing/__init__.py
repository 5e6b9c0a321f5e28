class _Result:
    def __init__(self, future):
        self.get = future.result
        self.ready = future.done
        self.wait = lambda timeout=None: None
        self.successful = lambda: future.exception() is None


class Pool:
    """There is one process, so work is done in it, as it is submitted."""

    def __init__(self, processes=None, initializer=None, initargs=(), maxtasksperchild=None):
        from concurrent.futures import ProcessPoolExecutor

        self._executor = ProcessPoolExecutor(1, initializer=initializer, initargs=initargs)

    def apply_async(self, func, args=(), kwds={}, callback=None, error_callback=None):
        future = self._executor.submit(func, *args, **kwds)
        if future.exception() is None and callback:
            callback(future.result())
        elif future.exception() is not None and error_callback:
            error_callback(future.exception())
        return _Result(future)

    def apply(self, func, args=(), kwds={}):
        return self.apply_async(func, args, kwds).get()

    def starmap(self, func, iterable, chunksize=None):
        return [self.apply(func, args) for args in iterable]

    def map(self, func, iterable, chunksize=None):
        return self.starmap(func, zip(iterable))

    def map_async(self, func, iterable, chunksize=None, callback=None, error_callback=None):
        return self.apply_async(lambda: self.map(func, iterable), (), {}, callback, error_callback)

    def imap(self, func, iterable, chunksize=1):
        return iter(self.map(func, iterable))

    def close(self, *exception):
        self._executor.shutdown()

    def __enter__(self):
        return self

    imap_unordered = imap
    join = terminate = __exit__ = close
