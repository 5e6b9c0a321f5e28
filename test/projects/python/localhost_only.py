"""A pytest plugin for the native runs. Some of the projects' tests try outside hosts, and must not reach the network."""

import errno
import socket
import sys

LOCAL = (None, "", "localhost", "127.0.0.1", "0.0.0.0", "::1")


def refuse_other_hosts(event, args):
    if event in ("socket.getaddrinfo", "socket.gethostbyname") and args[0] not in LOCAL:
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
    if event == "socket.connect" and isinstance(args[1], tuple) and args[1][0] not in LOCAL:
        raise OSError(errno.ENETUNREACH, "Network is unreachable")


sys.addaudithook(refuse_other_hosts)
