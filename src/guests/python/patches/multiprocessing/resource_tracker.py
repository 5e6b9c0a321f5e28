# The tracker is a process that removes semaphores after a crash. Here they are FIFOs in /tmp, and not worth a process.
def register(name, rtype):
    pass


def ensure_running():
    _resource_tracker._fd = _resource_tracker._fd or os.open(os.devnull, os.O_WRONLY)


def getfd():
    ensure_running()
    return _resource_tracker._fd


unregister = register
