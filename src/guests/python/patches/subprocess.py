# The sandbox starts a program in one call, without a fork.
import _processes

_can_fork_exec = True
for _name in ("waitpid", "waitstatus_to_exitcode", "WIFSTOPPED", "WSTOPSIG", "WNOHANG"):
    setattr(_del_safe, _name, getattr(os, _name))


def _execute_child(self, args, executable, preexec_fn, close_fds, pass_fds, cwd, env, startupinfo, creationflags, shell,
                   p2cread, p2cwrite, c2pread, c2pwrite, errread, errwrite, restore_signals, gid, gids, uid, umask,
                   start_new_session, process_group):
    args = [args] if isinstance(args, (str, bytes, os.PathLike)) else list(args)
    if shell:
        args = [executable or "/bin/sh", "-c", *args]
    if preexec_fn in (os.setsid, os.setpgrp):
        start_new_session = True
    elif preexec_fn is not None:
        raise OSError(errno.ENOTSUP, "preexec_fn needs fork, which this sandbox lacks")
    if any(number not in (None, os.getuid()) for number in (uid, gid, *(gids or ()))):
        raise PermissionError(errno.EPERM, os.strerror(errno.EPERM))
    program = args[0] if executable is None else executable
    sys.audit("subprocess.Popen", program, args, cwd, env)
    standard = [(own, given) for own, given in enumerate((p2cread, c2pwrite, errwrite)) if given != -1]
    self.pid = _processes.spawn(
        program,
        args,
        os.environ if env is None else env,
        [*((fd, fd) for fd in pass_fds), *standard],
        close_fds,
        cwd,
        umask if umask >= 0 else None,
        0 if start_new_session else process_group if process_group >= 0 else None,
        restore_signals,
    )
    self._child_created = True
    self._close_pipe_fds(p2cread, p2cwrite, c2pread, c2pwrite, errread, errwrite)


Popen._execute_child = _execute_child
