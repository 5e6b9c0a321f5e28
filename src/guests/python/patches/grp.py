"""The groups in /etc/group."""

from collections import namedtuple

struct_group = namedtuple("struct_group", "gr_name gr_passwd gr_gid gr_mem")


def getgrall():
    with open("/etc/group") as lines:
        return [struct_group(name, password, int(gid), []) for name, password, gid, _ in (line.split(":") for line in lines)]


def getgrgid(gid):
    return {entry.gr_gid: entry for entry in getgrall()}[gid]


def getgrnam(name):
    return {entry.gr_name: entry for entry in getgrall()}[name]
