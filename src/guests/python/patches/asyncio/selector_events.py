# The loop wakes itself through a pair of sockets when another thread calls it. There are neither here.
for _name in ("_make_self_pipe", "_close_self_pipe", "_write_to_self"):
    setattr(BaseSelectorEventLoop, _name, lambda self: None)
