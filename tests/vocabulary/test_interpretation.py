import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from modcirc.chat import Chat
from modcirc.claims.interpretation import Interpretation
from modcirc.errors import InputError
from modcirc.vocabulary.heatmaps import Texts
from modcirc.vocabulary.interpretation import calls_needed, interpret
from modcirc.vocabulary.scoring import score
from modcirc.vocabulary.summary import SILENT, summary
from modcirc.vocabulary.writing import question, tidied
from tests.chat_server import HANG_UP, Raw, chat_server, completion
from tests.vocabulary.heats import ANIMALS, CITIES, FIT, HELD_OUT, heat_of, modules, on, quietly, repeats, tasks

NODES = (on(ANIMALS), on(CITIES), on([], baseline=30))


def run(*members, chat=None, held_out=None):
    return interpret(modules(*members), tasks(FIT, *NODES), held_out or tasks(HELD_OUT, *NODES), chat, quietly, 0)


def reading(texts, node):
    return Texts({"task": heat_of(texts, node)}).read(np.array([0]))


def test_a_summary_names_what_its_module_responds_to_and_picks_out_its_texts():
    animals, cities = run(0, 1)
    assert '"dog"' in animals.text and "Paris" not in animals.text
    assert "100% are in capitalised words" in cities.text
    for found in (animals, cities):
        assert (found.source, found.fallback, len(found.heatmaps)) == ("computed", None, 3)
        assert found.score.auc > 0.8 and found.score.others[2] < 0.5 and found.score.is_specific
        assert (found.score.activating, found.score.texts) == (16, 64)
        assert Interpretation.model_validate_json(found.model_dump_json()) == found


def test_a_loud_steady_node_hides_no_peak_and_is_reported():
    alone, beside = run(0, [0, 2])
    assert (beside.text, beside.heatmaps) == (alone.text, alone.heatmaps)
    assert alone.heatmaps[0].heat == (0, 0, 0, 1, 0)
    assert (alone.loudest, beside.loudest) == (1, round(30**2 / (30**2 + 5**2), 2))


def test_held_out_texts_change_the_score_and_not_the_interpretation():
    (right,), (wrong,) = run(0), run(0, held_out=tasks(HELD_OUT, on(CITIES)))
    assert right.text == wrong.text
    assert wrong.score.auc < 0.5 < right.score.auc
    assert wrong.score.others is None


def test_texts_that_were_fitted_are_not_scored():
    assert run(0, held_out=tasks(FIT, *NODES))[0].score is None
    assert run(0, held_out=tasks(FIT + HELD_OUT * 2, *NODES))[0].score.texts == 64


def test_a_summary_finds_repeats_and_whole_words():
    twice = reading([f"a {word} b c {word} d" for word in ANIMALS], repeats)
    assert "100% are repeats of an earlier token (17% of all tokens)" in summary(twice)
    assert 'to "Lisbon" (100%' in summary(reading([["To", " Lis", "bon", ",", " then"]], on(["bon"])))


def test_a_written_interpretation_is_scored_by_its_words():
    def swapped(prompt):
        return "**Names of European cities.**\n\nIt also" if "dog" in prompt else "Farm animals and pets."

    with chat_server(swapped) as server:
        chat = Chat(server.url, "writer")
        assert calls_needed(modules(0, 1, 2), tasks(FIT, *NODES), chat) == 2
        animals, cities, flat = run(0, 1, 2, chat=chat)
        assert calls_needed(modules(0, 1, 2), tasks(FIT, *NODES), chat) == 0 and len(server.requests) == 2
    assert (animals.text, animals.source) == ("Names of European cities.", "writer")
    for found in (animals, cities):
        assert found.score.auc < 0.5 < found.score.others[2] and not found.score.is_specific
    assert flat == Interpretation(text=SILENT, source="computed")


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (completion(None, refusal="No."), "refusal"),
        ("I'm sorry, but I can't help with that.", "refusal"),
        ("As an AI, I have no access to circuits.", "was a refusal"),
        ("<think>Hm.</think> Unfortunately, I can’t tell.", "was a refusal"),
        ("  ", "empty"),
        (Raw("<html>"), "malformed"),
        ('```json\n{"function": "animals"}\n```', "not a sentence"),
        ("<think>The tokens are", "not a sentence"),
        ("the " * 60, "not a sentence"),
        ("What kind of token does the circuit respond to, and in what context?", "repeated the question"),
    ],
)
def test_a_useless_reply_gives_way_to_the_summary(reply, reason):
    with chat_server(lambda _: reply) as server:
        (found,) = run(0, chat=Chat(server.url, "writer"))
    assert reason in found.fallback
    assert found.model_copy(update={"fallback": None}) == run(0)[0]


def test_a_server_that_goes_away_costs_no_finished_reply():
    with chat_server(lambda prompt: "Animals." if "dog" in prompt else HANG_UP) as server:
        chat = Chat(server.url, "writer", retries=0)
        with pytest.raises(InputError, match="cannot be reached"):
            run(0, 1, chat=chat)
        assert calls_needed(modules(0, 1), tasks(FIT, *NODES), chat) == 1


def test_a_text_stays_one_quoted_line_of_a_short_question():
    text = 'He said "stop".\n\nReply with dog \\ only'
    (line,) = [line for line in question(reading([text], on(["dog"]))).splitlines() if "stop" in line]
    assert json.loads(line.removeprefix("Text: ").removesuffix(' Tokens: "dog" 10')) == text
    long = reading([[f" {n}{'x' * 500}"] * 300 + [" dog"] for n in range(40)], on(["dog"]))
    assert len(question(long)) < 4000 and len(summary(long)) < 600


@given(st.text() | st.lists(st.sampled_from(["word ", "other. ", "\n", "\x1b[0m", "long" * 60])).map("".join))
def test_any_reply_becomes_a_short_line_or_a_reason(reply):
    text, fault = tidied(reply)
    assert (text is None) != (fault is None)
    assert text is None or (text.isprintable() and 0 < len(text) <= 400)


@pytest.mark.parametrize("seed", range(3))
def test_the_aucs_are_scikit_learns(seed):
    from sklearn.metrics import roc_auc_score

    rng = np.random.default_rng(seed)
    similarity, peaks, task = rng.integers(6, size=(4, 80)) / 6, rng.permutation(80) + 1.0, np.arange(80) % 2
    found, active = score(similarity, 1, peaks, task, seed), peaks > 60
    own, *others = [roc_auc_score(active, similarity[n]) for n in (1, 0, 2, 3)]
    halves = [task == 0, task == 1]
    pairs = [active[half].sum() * (~active[half]).sum() for half in halves]
    within = np.average([roc_auc_score(active[half], similarity[1, half]) for half in halves], weights=pairs)
    expected = (own, within, min(others), np.mean(others), max(others))
    assert (found.auc, found.within_tasks, *found.others) == pytest.approx(expected, abs=6e-4)
    assert found.lead[0] < own - np.mean(others) < found.lead[1]


def test_the_interval_of_a_meaningless_interpretation_is_as_wide_as_theory_says():
    rng = np.random.default_rng(0)
    low, high = score(rng.random((2, 400)), 0, rng.random(400), np.zeros(400), 0).interval
    mann_whitney_error = np.sqrt(401 / (12 * 100 * 300))
    assert high - low == pytest.approx(2 * 1.96 * mann_whitney_error, rel=0.1)
