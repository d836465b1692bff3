import importlib
import sys

import pytest
from numba.core import caching

from somsim.kernels import jit

CALLEE = "from somsim.kernels import kernel\n@kernel\ndef value():\n    return {}\n"
CALLER = (
    "from somsim.kernels import kernel\nfrom callee import value\n"
    "@kernel\ndef twice(x):\n    return 2 * value() * x\n"
)


@pytest.fixture
def fresh_import(tmp_path, monkeypatch):
    """Import a kernel that calls one in another file, as a new process would."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "caller.py").write_text(CALLER)

    def load(value):
        (tmp_path / "callee.py").write_text(CALLEE.format(value))
        jit._salt.cache_clear()
        jit._source.cache_clear()
        importlib.invalidate_caches()
        for name in ("caller", "callee"):
            sys.modules.pop(name, None)
        return importlib.import_module("caller").twice

    return load


def test_a_kernel_is_cached_until_a_callee_in_another_file_changes(fresh_import):
    assert fresh_import(1)(1) == 2
    again = fresh_import(1)
    assert (again(1), again(0.25)) == (2, 0.5)
    assert sum(again.stats.cache_hits.values()) == 1
    assert fresh_import(5)(1) == 10


def test_a_kernel_works_with_nowhere_to_write_its_cache(fresh_import, monkeypatch):
    def refuse(locator):
        raise PermissionError

    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", refuse)
    assert fresh_import(3)(1) == 6
