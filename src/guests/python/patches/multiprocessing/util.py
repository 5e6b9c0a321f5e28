def spawnv_passfds(path, args, passfds):
    import _processes

    return _processes.spawn(path, args, os.environ, [(fd, fd) for fd in passfds], close_fds=True)
