# The sandbox makes the files here as they are asked for.
_reset_tzpath(["/usr/lib/zoneinfo"])


def available_timezones(_plain=available_timezones):
    return _plain() | set(__import__("_kernel").call("zone_names"))
