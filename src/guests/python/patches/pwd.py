"""The accounts in /etc/passwd."""

from collections import namedtuple

struct_passwd = namedtuple("struct_passwd", "pw_name pw_passwd pw_uid pw_gid pw_gecos pw_dir pw_shell")


def getpwall():
    with open("/etc/passwd") as lines:
        rows = [line.rstrip("\n").split(":") for line in lines]
    return [struct_passwd(name, password, int(uid), int(gid), *rest) for name, password, uid, gid, *rest in rows]


def getpwuid(uid):
    return {entry.pw_uid: entry for entry in getpwall()}[uid]


def getpwnam(name):
    return {entry.pw_name: entry for entry in getpwall()}[name]
