"""A new importer is a module in claims/formats/, and nothing else."""

import sys

from modcirc.claims import formats
from tests.builders import write

MODULE = """
from modcirc.claims.components import head

def read(file, listing):
    if file.text.startswith("NEW"):
        for number in file.text.split()[1:]:
            listing.add_component(head(*divmod(int(number), listing.model.heads)))
        return "a new format"
"""


def test_a_new_module_is_asked_before_the_readers_that_take_any_text(cli, monkeypatch, request):
    command = ["claim", "import", write("c.new", "NEW 117 106"), "--model", "gpt2", "--task", "ioi", "--id", "new"]
    assert cli(*command).status == 2
    folder = write("formats/zeta.py", MODULE).parent.resolve()
    monkeypatch.setattr(formats, "__path__", [*formats.__path__, str(folder)])
    request.addfinalizer(lambda: sys.modules.pop(f"{formats.__name__}.zeta", None))
    assert cli(*command, "--format", "json").json["components"] == ["L8H10", "L9H9"]
    assert "(a new format)" in cli("claim", "show", "new").out
