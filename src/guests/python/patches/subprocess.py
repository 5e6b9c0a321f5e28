# A program runs whole, once its output or status is asked for: by then its input and time-out are known.
import _children

_can_fork_exec = True
# Above any process number of the sandbox's.
_pids = iter(range(2**30, 2**31 - 1))


def _output_property(name):
    def get(self):
        if not self._feeding():
            self._run()
        return self.__dict__.get(name)

    return property(get, lambda self, stream: self.__dict__.__setitem__(name, stream))


def _check_program(program, cwd, env):
    if not os.path.isdir(cwd):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), cwd)
    folders = [""] if "/" in program else os.get_exec_path(env)
    found = [path for folder in folders if os.path.exists(path := os.path.join(cwd, folder, program))]
    if not any(os.path.isfile(path) and os.access(path, os.X_OK) for path in found):
        code = errno.EACCES if found else errno.ENOENT
        raise OSError(code, os.strerror(code), program)


class Popen(Popen):
    _order = None
    stdout = _output_property("stdout")
    stderr = _output_property("stderr")

    def _execute_child(self, args, executable, preexec_fn, close_fds, pass_fds, cwd, env, startupinfo, flags, shell,
                       p2cread, p2cwrite, c2pread, c2pwrite, errread, errwrite, *rest):
        args = [args] if isinstance(args, (str, bytes, os.PathLike)) else list(args)
        argv = [os.fsdecode(arg) for arg in (["/bin/sh", "-c"] if shell else []) + args]
        argv[0] = os.fsdecode(executable or argv[0])
        cwd = os.getcwd() if cwd is None else os.fsdecode(cwd)
        env = dict(os.environ if env is None else env)
        _check_program(argv[0], cwd, env)
        self._writers = []
        for reader in _children.waiting:
            if reader._feeding() and reader.stdin.fileno() in (c2pwrite, errwrite):
                reader._writers.append(self)
        fds = [os.dup(own if fd == -1 else fd) for own, fd in enumerate((p2cread, c2pwrite, errwrite))]
        self._close_pipe_fds(p2cread, p2cwrite, c2pread, c2pwrite, errread, errwrite)
        self._order = (argv, os.path.abspath(cwd), env, fds)
        self.pid = next(_pids)
        _children.waiting.append(self)

    def _feeding(self):
        return self._order is not None and self.stdin is not None and not self.stdin.closed

    def _settle(self, returncode):
        for fd in self._order[3]:
            os.close(fd)
        _children.waiting.remove(self)
        self._order = None
        self.returncode = returncode

    def _run(self, timeout=None):
        if self._order is None:
            return
        if self.stdin:
            self.stdin.close()
        _children.run_waiting(before=self)
        for writer in self._writers:
            writer.wait()
        status = _children.TIMED_OUT
        try:
            status = _children.run(*self._order, timeout)
        finally:
            self._settle(-signal.SIGKILL if status == _children.TIMED_OUT else -(status & 127) or status >> 8)
        if status == _children.TIMED_OUT:
            raise TimeoutExpired(self.args, timeout)

    def communicate(self, input=None, timeout=None):
        if input and self._feeding():
            self.stdin.write(input)
        self._run(timeout)
        results = tuple(stream and stream.read() for stream in (self.stdout, self.stderr))
        for stream in filter(None, (self.stdout, self.stderr)):
            stream.close()
        return results

    def wait(self, timeout=None):
        self._run(timeout)
        return self.returncode

    def _internal_poll(self, _deadstate=None):
        if not self._feeding():
            self._run()
        return self.returncode

    def send_signal(self, number):
        if self._order is not None:
            self._settle(-number)

    def __del__(self):
        pass
