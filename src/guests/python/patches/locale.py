# The C library takes any name, and then formats as in C.
def _setlocale(category, name=None, _set=_setlocale):
    if name and not all(part.partition(".")[0] in ("C", "POSIX") for part in name.split(";")):
        raise Error("unsupported locale setting")
    return _set(category, name)
