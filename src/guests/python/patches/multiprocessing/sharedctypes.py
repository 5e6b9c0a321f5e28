def reduce_ctype(obj):
    """Another process would get a copy that looks shared, and its changes would be lost."""
    raise RuntimeError("processes in this sandbox cannot share memory: pass values through a Queue or a Pipe")
