# The sandbox's terminal has no key-pad mode, and cannot insert, delete or scroll. Its cursor keys send these.
for _name in ("smkx", "rmkx", "ich", "ich1", "dch", "dch1", "ri", "ind", "hpa"):
    _TERMINAL_CAPABILITIES["ansi"].pop(_name, None)
_TERMINAL_CAPABILITIES["ansi"].update(
    cnorm=b"\x1b[?25h", kcuu1=b"\x1b[A", kcud1=b"\x1b[B", kcuf1=b"\x1b[C", kcub1=b"\x1b[D", khome=b"\x1b[H", kend=b"\x1b[F"
)
