# The sandbox makes the files here as they are asked for.
_reset_tzpath(["/usr/lib/zoneinfo"])
