import gc

import pytest
import torch
import transformers as hf
from huggingface_hub import HfApi

import modcirc
from modcirc.engine import architectures, loading
from modcirc.engine.startup import collection_paused
from tests import tiny
from tests.builders import registry


def test_the_names_that_are_written_down_are_those_of_transformer_lens():
    models = map(tiny.model, tiny.CONFIGS)
    assert {type(m).__name__: architectures.from_transformer_lens(m) for m in models} == architectures.USUAL


def test_an_architecture_that_is_not_written_down_is_run():
    config = hf.Phi3Config(**tiny.CONFIGS["llama"]().to_diff_dict() | {"model_type": "phi3"})
    torch.manual_seed(0)
    model, (row,) = hf.AutoModelForCausalLM.from_config(config).eval(), tiny.rows(1)
    tokenizer = tiny.tokenizer()
    logits = model(torch.tensor([tokenizer.encode(row["clean"])])).logits[0, -1].detach()
    right, wrong = tokenizer.convert_tokens_to_ids([row["correct"], row["incorrect"]])

    result = modcirc.score(tiny.pairs_file(count=1), model=model, tokenizer=tokenizer)
    assert result.clean == pytest.approx(float(logits[right] - logits[wrong]), abs=1e-5)


def test_the_hub_is_not_asked_about_a_model_that_was_downloaded(monkeypatch):
    model, asked = registry().models.find("gpt2"), []
    first = loading.load(model, "cpu", "float32")
    monkeypatch.setattr(HfApi, "list_repo_tree", lambda *call, **_: asked.append(call) or [])
    assert loading.load(model, "cpu", "float32").tokenizer.get_vocab() == first.tokenizer.get_vocab()
    assert not asked


@pytest.mark.parametrize("missing", ["model.safetensors", "tokenizer.json", "tokenizer_config.json"])
def test_a_download_that_broke_off_is_taken_up_again(missing, tmp_path):
    folder = tiny.save_tiny("gpt2", tmp_path / "snapshot")
    assert loading.is_downloaded(folder)
    (folder / missing).unlink()
    assert not loading.is_downloaded(folder)


@pytest.mark.parametrize("enabled", [False, True])
def test_the_collector_is_left_as_it_was(enabled):
    (gc.enable if enabled else gc.disable)()
    with pytest.raises(KeyError), collection_paused():
        raise KeyError(during := gc.isenabled())
    after = gc.isenabled()
    gc.enable()
    assert (during, after) == (False, enabled)
