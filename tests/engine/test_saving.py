import pytest
import torch
from transformers import AutoModelForCausalLM

import modcirc
from modcirc.engine.loading import adopt
from modcirc.engine.saving import alterations, save
from tests import tiny as models
from tests.builders import problems

CHANGES = {
    "model.rotary_emb.inv_freq": lambda model: model.model.rotary_emb.inv_freq.div_(4),
    "model.layers.0.mlp.act_fn": lambda model: setattr(model.model.layers[0].mlp, "act_fn", torch.nn.ReLU()),
    "model.layers.1.self_attn.scaling": lambda model: setattr(model.model.layers[1].self_attn, "scaling", 1.0),
}


@pytest.mark.parametrize("family", models.CONFIGS)
def test_a_model_as_it_was_loaded_has_no_alterations(family, tmp_path):
    save(adopt(models.model(family), models.tokenizer()), tmp_path)
    loaded, state = AutoModelForCausalLM.from_pretrained(tmp_path), torch.get_rng_state()
    assert alterations(loaded.train()) == {} and state.equal(torch.get_rng_state())


@pytest.mark.parametrize("name", CHANGES)
def test_an_altered_model_gets_measurements_of_its_own_and_is_not_sent_to_workers(name, tmp_path):
    given, task = {"model": models.model("llama"), "tokenizer": models.tokenizer()}, models.pairs_file()
    before = modcirc.score(task, **given).effects
    CHANGES[name](given["model"])
    assert modcirc.score(task, **given).effects != pytest.approx(before, abs=1e-4)
    assert name in problems(save, adopt(**given), tmp_path)[0]
