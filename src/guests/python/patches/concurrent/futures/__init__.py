def __getattr__(name, _plain=__getattr__):
    return __import__("_inline_pools").ProcessPoolExecutor if name == "ProcessPoolExecutor" else _plain(name)
