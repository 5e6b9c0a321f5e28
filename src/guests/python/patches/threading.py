if not __import__("_sandbox").has_threads:
    import _serial_threads
