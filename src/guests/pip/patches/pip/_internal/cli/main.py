# A cache and bytecode would only fill the sandbox's memory, and pip itself comes with the sandbox.
for _name, _value in (("PIP_NO_CACHE_DIR", "1"), ("PIP_COMPILE", "0"), ("PIP_DISABLE_PIP_VERSION_CHECK", "1")):
    os.environ.setdefault(_name, _value)
if not os.isatty(1):
    os.environ.setdefault("PIP_PROGRESS_BAR", "off")
