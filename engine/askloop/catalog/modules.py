"""Importing a user's Python file."""

import sys
from types import ModuleType

from askloop.programs.bundle import Bundle


def import_bundle(bundle: Bundle) -> ModuleType:
    """Run the main file as a module, with its folder importable as it is for a script."""
    path = bundle.workplace() / bundle.main
    name = f"askloop_user_{bundle.digest}"
    if name in sys.modules and sys.modules[name].__file__ == str(path):
        return sys.modules[name]
    _make_room_for_neighbours(bundle)
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    if str(path.parent) in sys.path:
        sys.path.remove(str(path.parent))
    sys.path.insert(0, str(path.parent))
    try:
        exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    except BaseException:
        del sys.modules[name]
        raise
    return module


_neighbours: set[str] = set()


def _make_room_for_neighbours(bundle: Bundle) -> None:
    """Two solvers may each have a `util.py` beside them, and must not get each other's."""
    names = {file.split("/")[0].removesuffix(".py") for file in list(bundle.files)[1:]}
    for loaded in [name for name in sys.modules if name.split(".")[0] in names & _neighbours]:
        del sys.modules[loaded]
    _neighbours.update(names - sys.modules.keys())
