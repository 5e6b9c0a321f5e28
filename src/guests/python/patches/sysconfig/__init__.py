def get_paths(scheme=get_default_scheme(), vars=None, expand=True, _plain=get_paths):
    """As on Debian, what is installed outside a virtual environment goes below /usr/local."""
    from _sandbox import LOCAL_PREFIX

    if scheme == "posix_prefix" and sys.prefix == "/usr":
        local = _plain(scheme, {"base": LOCAL_PREFIX, "platbase": LOCAL_PREFIX, **(vars or {})}, expand)
        return _plain(scheme, vars, expand) | {name: local[name] for name in ("purelib", "platlib", "scripts", "data")}
    return _plain(scheme, vars, expand)
