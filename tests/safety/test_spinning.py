import os

import pytest


@pytest.mark.parametrize(
    ("given", "spins"), [({}, "10000"), ({"GOMP_SPINCOUNT": "5"}, "5"), ({"OMP_WAIT_POLICY": "ACTIVE"}, None)]
)
def test_the_command_line_bounds_spinning_unless_the_user_has_chosen(cli, monkeypatch, given, spins):
    monkeypatch.setattr(os, "environ", dict(given))
    assert cli("--help").status == 0 and os.environ.get("GOMP_SPINCOUNT") == spins
