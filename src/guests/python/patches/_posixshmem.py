"""multiprocessing imports this even where it shares no memory."""

import errno


def shm_open(path, flags=0, mode=0o777):
    raise OSError(errno.ENOSYS, "processes in this sandbox cannot share memory")


shm_unlink = shm_open
