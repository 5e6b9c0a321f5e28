# There is one real thread, so work is done as it is submitted.
def _submit(self, fn, /, *args, **kwargs):
    if self._shutdown:
        raise RuntimeError("cannot schedule new futures after shutdown")
    if not hasattr(self, "_context"):
        self._context = self._create_worker_context()
        self._context.initialize()
    future = _base.Future()
    _WorkItem(future, self._resolve_work_item_task(fn, args, kwargs)).run(self._context)
    return future


ThreadPoolExecutor.submit = _submit
