"""Finds amem's own modules by their names. Python's general search for them takes a twentieth of a command."""

import os
from importlib.machinery import ModuleSpec, SourceFileLoader

_PARENT = os.path.dirname(os.path.dirname(__file__))


class OwnModules:
    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if not name.startswith("agent_mem."):
            return None
        stem = _PARENT + os.sep + name.replace(".", os.sep)
        is_package = not os.access(stem + ".py", os.F_OK)
        file = stem + os.sep + "__init__.py" if is_package else stem + ".py"
        if is_package and not os.access(file, os.F_OK):
            return None
        spec = ModuleSpec(name, SourceFileLoader(name, file), origin=file)
        spec.submodule_search_locations = [stem] if is_package else None
        # This gives the module its `__file__`, without working out its bytecode's path a second time.
        spec.has_location, spec.cached = True, ""
        return spec
