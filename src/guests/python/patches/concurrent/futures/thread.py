if not __import__("_sandbox").has_threads:
    ThreadPoolExecutor.submit = lambda self, fn, /, *args, **kwargs: __import__("_inline_pools").submit(self, fn, *args, **kwargs)
