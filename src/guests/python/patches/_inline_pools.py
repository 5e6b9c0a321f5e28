"""Pools that do their work as it is submitted: those of processes, and those of threads where threads cannot take turns."""

from concurrent.futures import Future, thread
from copy import deepcopy
from time import monotonic, sleep


class _FinishedFuture(Future):
    """Its work is done. A caller who would not have waited as long as that took still gets a time-out."""

    ready_at = 0

    def _check_timeout(self, timeout):
        if timeout is not None and monotonic() + timeout < self.ready_at:
            sleep(max(timeout, 0))
            raise TimeoutError

    def result(self, timeout=None):
        self._check_timeout(timeout)
        return super().result()

    def exception(self, timeout=None):
        self._check_timeout(timeout)
        return super().exception()


def submit(self, fn, /, *args, **kwargs):
    if self._shutdown:
        raise RuntimeError("cannot schedule new futures after shutdown")
    if not hasattr(self, "_context"):
        self._context = self._create_worker_context()
        self._context.initialize()
    future, start = _FinishedFuture(), monotonic()
    thread._WorkItem(future, self._resolve_work_item_task(fn, args, kwargs)).run(self._context)
    future.ready_at = 2 * monotonic() - start
    return future


class ProcessPoolExecutor(thread.ThreadPoolExecutor):
    def __init__(self, max_workers=None, mp_context=None, initializer=None, initargs=(), *, max_tasks_per_child=None):
        super().__init__(max_workers, initializer=initializer, initargs=initargs)

    def submit(self, fn, /, *args, **kwargs):
        # Another process would work on copies.
        return submit(self, fn, *deepcopy(args), **deepcopy(kwargs))


class _Result:
    def __init__(self, future):
        self._future = future
        self.ready = future.done
        self.wait = lambda timeout=None: None
        self.successful = lambda: future.exception() is None

    def get(self, timeout=None):
        import multiprocessing

        try:
            self._future._check_timeout(timeout)
        except TimeoutError:
            raise multiprocessing.TimeoutError from None
        return self._future.result()


class Pool:
    _executor_class = ProcessPoolExecutor

    def __init__(self, processes=None, initializer=None, initargs=(), maxtasksperchild=None, context=None):
        self._executor = self._executor_class(1, initializer=initializer, initargs=initargs)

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

    def starmap_async(self, func, iterable, chunksize=None, callback=None, error_callback=None):
        return self.apply_async(lambda: self.starmap(func, iterable), (), {}, callback, error_callback)

    def map_async(self, func, iterable, chunksize=None, callback=None, error_callback=None):
        return self.starmap_async(func, zip(iterable), chunksize, callback, error_callback)

    def imap(self, func, iterable, chunksize=1):
        results = [self.apply_async(func, (item,)) for item in iterable]
        return map(_Result.get, results)

    def close(self, *exception):
        self._executor.shutdown()

    def __enter__(self):
        return self

    imap_unordered = imap
    join = terminate = __exit__ = close


class ThreadPool(Pool):
    _executor_class = thread.ThreadPoolExecutor
