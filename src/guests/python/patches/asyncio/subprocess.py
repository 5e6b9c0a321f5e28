# The event loop cannot watch a child, so the child runs whole once it is awaited, as in `subprocess`.
class _Output:
    def __init__(self, process, name):
        self._process = process
        self._name = name

    def __getattr__(self, method):
        async def call(*args):
            return getattr(getattr(self._process, self._name), method)(*args)

        return call

    def __aiter__(self):
        return self

    async def __anext__(self):
        if line := await self.readline():
            return line
        raise StopAsyncIteration


class _Input:
    def __init__(self, stream):
        self.write, self.writelines, self.close = stream.write, stream.writelines, stream.close

    async def drain(self):
        pass

    wait_closed = drain


class Process:
    def __init__(self, args, limit=None, **options):
        self._child = child = subprocess.Popen(args, **options)
        self.pid, self.kill, self.terminate, self.send_signal = child.pid, child.kill, child.terminate, child.send_signal
        self.stdin = child.stdin and _Input(child.stdin)
        self.stdout, self.stderr = (_Output(child, name) if options.get(name) == PIPE else None for name in ("stdout", "stderr"))

    @property
    def returncode(self):
        return self._child.returncode

    async def _let_timers_fire(self, result):
        await tasks.sleep(0.001)
        return result

    async def wait(self):
        return await self._let_timers_fire(self._child.wait())

    async def communicate(self, input=None):
        return await self._let_timers_fire(self._child.communicate(input))


async def create_subprocess_shell(cmd, **options):
    return Process(cmd, shell=True, **options)


async def create_subprocess_exec(*args, **options):
    return Process(args, **options)
