import ast
from importlib import import_module
from pathlib import Path

import pytest

import modcirc
from modcirc import api


def test_type_checkers_and_callers_get_the_same_names():
    imports = (node for node in ast.walk(ast.parse(Path(api.__file__).read_text())) if isinstance(node, ast.ImportFrom))
    typed = {name.asname: node.module for node in imports for name in node.names if name.asname}
    assert sorted(typed) == dir(modcirc) == modcirc.__all__
    for name, module in typed.items():
        assert getattr(modcirc, name) is getattr(import_module(module), name)
    with pytest.raises(AttributeError, match="audits"):
        modcirc.audits  # noqa: B018
