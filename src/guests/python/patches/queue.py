if not __import__("_sandbox").has_threads:
    # The one in C would wait without running the other threads.
    SimpleQueue = _PySimpleQueue
