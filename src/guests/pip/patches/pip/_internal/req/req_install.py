_COMPILING_BACKENDS = ("mesonpy", "maturin", "scikit_build_core", "duckdb_packaging")


def _load_pyproject_toml(self, _plain=InstallRequirement.load_pyproject_toml):
    """Fails at once, and not after the tools for a build that cannot work have been downloaded."""
    from pip._internal import pyodide_distribution

    _plain(self)
    if self._pep517_backend_spec.partition(".")[0] in _COMPILING_BACKENDS:
        advice = pyodide_distribution.advice.get(self.name and canonicalize_name(self.name), "")
        raise InstallationError(f"{self.name or self} has to be compiled, and this sandbox has no compiler. {advice}".strip())


def _install(self, *args, _plain=InstallRequirement.install, **options):
    import sysconfig

    from pip._internal import pyodide_distribution

    pyodide_distribution.install_shared_libraries(self, os.path.join(sysconfig.get_path("data"), "lib"))
    return _plain(self, *args, **options)


InstallRequirement.load_pyproject_toml, InstallRequirement.install = _load_pyproject_toml, _install
