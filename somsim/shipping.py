"""Single-file plugins as modules, and sending values that need them to another process."""

import hashlib
import importlib.util
import pickle
import sys
import tempfile
import threading
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from somsim.errors import SomsimError


class PluginFile(NamedTuple):
    module: str
    path: str
    source: bytes


_imported: dict[str, PluginFile] = {}
_adopting = threading.Lock()


def import_file(file: Path) -> ModuleType:
    if not file.is_file():
        raise SomsimError("there is no such file")
    # The name is the same in every process, so that the file's kernels stay cached.
    name = f"somsim_file_{hashlib.sha256(bytes(file)).hexdigest()[:12]}"
    return _import(PluginFile(name, str(file), file.read_bytes()), file)


Dumps = Callable[[Any], bytes]


class Sealed:
    """A pickled value, with the single-file plugins that it takes to unpickle it."""

    def __init__(self, value: Any, dumps: Dumps) -> None:
        self._content = dumps(value)
        self._plugins = [p for p in _imported.copy().values() if p.module.encode() in self._content]

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the opened value, when one worker passes it to another."""
        return {"_content": self._content, "_plugins": self._plugins}

    @cached_property
    def value(self) -> Any:
        for plugin in self._plugins:
            _adopt(plugin)
        return pickle.loads(self._content)


def _adopt(plugin: PluginFile) -> None:
    """Import another process's plugin under the same name, from a copy if need be."""
    with _adopting:
        if _imported.get(plugin.module) != plugin:
            file = Path(plugin.path)
            if not (file.is_file() and file.read_bytes() == plugin.source):
                file = Path(tempfile.mkdtemp(dir=_copies().name)) / f"{plugin.module}.py"
                file.write_bytes(plugin.source)
            _import(plugin, file)


@cache
def _copies() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="somsim-plugins-")


def _import(plugin: PluginFile, file: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(plugin.module, file)
    if spec is None or spec.loader is None:
        raise SomsimError("it is not a .py file")
    module = sys.modules[plugin.module] = importlib.util.module_from_spec(spec)
    # Not through the loader, whose cached bytecode misses an edit within the same second.
    exec(compile(plugin.source, file, "exec"), vars(module))
    _imported[plugin.module] = plugin
    return module
