import json
import subprocess
import sys

import pytest

import modcirc
from tests import tiny as models

# Runs the command line with two additions to engine/methods.py, and no change to any other file.
WITH_A_NEW_METHOD = '''
import importlib.util, sys
spec = importlib.util.find_spec("modcirc.engine.methods")
source = spec.loader.get_source(spec.name).replace("class Method(Word):", """
def doubled(batch, level):
    scores = patching(batch, level)
    return scores | {"effects": 2 * scores["effects"]}

class Method(Word):
    DOUBLED = "doubled", Traits(doubled, (1,))
""")
sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
exec(source, vars(module))
from modcirc.cli import main
main()
'''


def test_a_method_is_added_in_one_file(tiny):
    task = models.pairs_file()
    arguments = ["score", task, "--model", tiny, "--method", "doubled", "--format", "json"]
    found = json.loads(subprocess.check_output([sys.executable, "-c", WITH_A_NEW_METHOD, *arguments]))
    exact = modcirc.score(task, model=tiny, method="patching").effects
    assert found["effects"] == pytest.approx({name: 2 * effect for name, effect in exact.items()}, abs=1e-5)
