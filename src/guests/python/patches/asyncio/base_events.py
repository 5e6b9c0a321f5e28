# The default executor has no threads to wait for.
async def _shutdown_default_executor(self, timeout=None):
    self._executor_shutdown_called = True


BaseEventLoop.shutdown_default_executor = _shutdown_default_executor
