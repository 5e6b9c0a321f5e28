class _SiteFinder:
    """Has the interpreter take our `site`, and not the one that is frozen into it.

    This package is the first that the interpreter reads from a file. `sitecustomize` would not do: pip's builds hide it.
    """

    @classmethod
    def find_spec(cls, name, path=None, target=None):
        if name != "site":
            return None
        sys.meta_path.remove(cls)
        return sys.modules["_frozen_importlib_external"].PathFinder.find_spec(name, [__file__.rsplit("/", 2)[0]])


sys.meta_path.insert(0, _SiteFinder)
