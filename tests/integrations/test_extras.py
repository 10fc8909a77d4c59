import sys
from importlib import import_module

import pytest


@pytest.mark.parametrize(
    ("extra", "package"), [("discord", "discord"), ("langchain", "langchain_core"), ("mcp", "mcp")]
)
def test_a_missing_library_gives_a_one_line_hint(extra, package, monkeypatch):
    module = f"atomic_schemas.integrations.{extra}"
    for name in [name for name in sys.modules if name.startswith((module, f"{package}."))]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(ImportError) as caught:
        import_module(module)
    assert str(caught.value) == f"This integration needs {package}: pip install 'atomic-schemas[{extra}]'"
