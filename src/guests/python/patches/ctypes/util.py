def find_library(name, _plain=find_library):
    """The C library and its parts are in the interpreter itself."""
    return f"lib{name}.so" if name in ("c", "m", "dl", "rt", "pthread") else _plain(name)
