"""Stands for urllib3.contrib.emscripten."""


def inject_into_urllib3():
    """This sandbox has sockets, so urllib3 stays as it is."""
