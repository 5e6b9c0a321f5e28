if not __import__("_sandbox").has_threads:

    async def _shutdown_default_executor(self, timeout=None):
        """The default executor has no threads to wait for."""
        self._executor_shutdown_called = True

    BaseEventLoop.shutdown_default_executor = _shutdown_default_executor
