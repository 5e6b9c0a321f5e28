"""Compiled wheels from Pyodide's distribution, for projects that publish none for this platform themselves."""

import functools
import json
import logging
import os

import pip
from pip._internal.exceptions import InstallationError, PipError
from pip._internal.models.link import Link
from pip._internal.utils.misc import redact_auth_from_url
from pip._internal.utils.urls import path_to_url
from pip._vendor.packaging.utils import canonicalize_name

_PUBLIC_URL = "https://cdn.jsdelivr.net/pyodide/v314.0.8/full/"
_OWN_LOCK = os.path.join(os.path.dirname(pip.__file__), "pyodide-lock.json")

logger = logging.getLogger(__name__)
#: For each project whose wheel is out of reach, what to do about it.
advice = {}
#: The distribution's entry for each project whose wheel was offered to the resolver, and the session that reaches it.
_offered = {}


def is_compiled(link):
    return link.filename.endswith("_wasm32.whl")


@functools.cache
def _packages():
    path = os.environ.get("PIP_PYODIDE_LOCK") or _OWN_LOCK
    try:
        with open(path, encoding="utf-8-sig") as file:
            return {canonicalize_name(name): entry for name, entry in json.load(file)["packages"].items()}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InstallationError(f"cannot read Pyodide's lock file {path}: {error}") from None


def _link_to(entry):
    place = os.environ.get("PIP_PYODIDE_URL") or _PUBLIC_URL
    folder = place if "://" in place else path_to_url(place)
    return Link(f"{folder.rstrip('/')}/{entry['file_name']}#sha256={entry['sha256']}")


def find_links(project_name, session, may_download):
    """Gives the link to the project's wheel, if there is one and it can be reached."""
    name = canonicalize_name(project_name)
    entry = _packages().get(name)
    if not entry or not is_compiled(link := _link_to(entry)) or not (may_download or "PIP_PYODIDE_URL" in os.environ):
        return []
    try:
        response = session.head(link.url_without_fragment, allow_redirects=True)
        problem = None if response.ok else f"{response.status_code} {response.reason}"
    except (OSError, PipError):
        problem = "no connection"
    if problem:
        advice[name] = (
            f"Pyodide's distribution has a wheel of {name} {entry['version']}, but "
            f"{redact_auth_from_url(link.url_without_fragment)} cannot be reached ({problem}). "
            "Allow that URL in the sandbox's `network` option, or name a copy of the distribution in PIP_PYODIDE_URL."
        )
        logger.warning("%s", advice[name])
        return []
    _offered[name] = entry, session
    return [link]


def _shared_libraries(entry):
    for name in entry["depends"]:
        needed = _packages().get(canonicalize_name(name))
        if needed and needed["package_type"] == "shared_library":
            yield from _shared_libraries(needed)
            yield needed


def install_shared_libraries(requirement, folder):
    """Some of the distribution's wheels need libraries that come as plain zip files, which no metadata names."""
    import hashlib
    import io
    import zipfile

    entry, session = _offered.get(requirement.name and canonicalize_name(requirement.name), (None, None))
    if not entry or not requirement.link or requirement.link.filename != entry["file_name"]:
        return
    for library in _shared_libraries(entry):
        content = session.get(_link_to(library).url_without_fragment).content
        if hashlib.sha256(content).hexdigest() != library["sha256"]:
            raise InstallationError(f"{library['file_name']} is missing, or does not match the hash in Pyodide's lock file")
        zipfile.ZipFile(io.BytesIO(content)).extractall(folder)
