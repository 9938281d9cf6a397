from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from modcirc.chat import Chat
from modcirc.vocabulary.consistency import calls_needed, consistency, largest_clique
from tests.chat_server import chat_server
from tests.vocabulary.heats import ANIMALS, CITIES, FIT, HELD_OUT, OTHERS, heat_of, modules, on, quietly, repeats, tasks

TEMPLATES = FIT + HELD_OUT


def heat_on(*words):
    """One node, which responds to other words in each task."""
    return {f"task-{n}": tasks([TEMPLATES[n]], on(some))["task-0"] for n, some in enumerate(words)}


def lists_of(words):
    """Each has eight of the words, one of them twice."""
    rng = np.random.default_rng(0)
    drawn = (rng.permutation(words)[[0, 1, 2, 3, 4, 5, 2, 6, 7]] for _ in range(32))
    return ["".join(f" {word}" for word in text) for text in drawn]


def of(heat, chat=None):
    return consistency(modules(0), heat, chat, quietly).modules.item()


def test_consistency_counts_the_tasks_that_agree():
    pets = ["dog", "cat", "rabbit"]
    assert of(heat_on(pets, pets, pets, pets)) == 1
    assert of(heat_on(pets, pets, CITIES, pets)) == 3 / 4
    assert of(heat_on(pets, CITIES, ["invoice"], ["melody"])) == 1 / 4
    assert of(heat_on(pets)) == 1


def test_synonyms_need_share_no_word():
    def heat(*targets):
        pairs = zip(targets, [OTHERS, CITIES + ANIMALS], strict=True)
        return {word: heat_of(lists_of([word, *rest]), on([word])) for word, rest in pairs}

    assert (of(heat("doctor", "physician")), of(heat("doctor", "volcano"))) == (1, 1 / 2)


def test_responding_to_nothing_is_not_consistent():
    assert of(heat_on([], [], [], [])) == 1 / 4


def test_a_module_for_repeats_is_consistent_whatever_is_repeated():
    nodes = (repeats, lambda tokens: 1 + (len(tokens) == 4))
    words = {"things": OTHERS, "cities": CITIES, "numbers": range(11, 40)}
    heat = {name: heat_of(lists_of(some), *nodes) for name, some in words.items()}
    of_repeats, of_fourth_words = consistency(modules(0, 1), heat, None, quietly).modules
    assert of_repeats > of_fourth_words


def test_tasks_with_the_same_prompts_do_not_make_chance_consistent():
    assert consistency([], tasks(FIT[:1] * 4, on([])), None, quietly).decoys.mean() < 0.45


def test_a_modules_consistency_does_not_depend_on_the_other_modules():
    heat = tasks(TEMPLATES, on(ANIMALS), on(["spoke", "drew", "later", "He"]))
    together = consistency(modules(0, 1), heat, None, quietly).modules
    assert together.tolist() == [consistency(modules(n), heat, None, quietly).modules.item() for n in (0, 1)]
    assert together[0] > together[1]


def test_a_writers_stock_phrases_make_no_synonyms_and_the_calls_are_counted():
    def writer(prompt):
        word = prompt.split('Tokens: "')[1].split('"')[0]
        return f"The main function of this circuit appears to be a response to the token {word}."

    same, different = heat_on(["dog"], ["dog"], ["dog"]), heat_on(["dog"], ["Paris"], ["invoice"])
    with chat_server(writer) as server:
        chat = Chat(server.url, "writer")
        needed = calls_needed(modules(0), same, chat)
        assert of(same, chat) == 1
        assert len(server.requests) == needed > 3
        assert calls_needed(modules(0), different, chat) == 2
        assert of(different, chat) == 1 / 3


def test_refusals_give_way_to_summaries_and_are_counted():
    heat = heat_on(ANIMALS, ANIMALS, CITIES)
    with chat_server(lambda _: "I cannot say.") as server:
        found = consistency(modules(0), heat, Chat(server.url, "writer"), quietly)
    assert found.modules.item() == of(heat) == 2 / 3
    assert found.fallbacks == 1 and consistency(modules(0), heat, None, quietly).fallbacks == 0


@given(st.integers(1, 7), st.integers(0, 1000))
def test_every_pair_in_the_largest_set_is_synonymous(size, seed):
    upper = np.triu(np.random.default_rng(seed).random((size, size)) < 0.6, 1)
    subsets = (subset for n in range(size + 1) for subset in combinations(range(size), n))
    expected = max(len(subset) for subset in subsets if all(upper[pair] for pair in combinations(subset, 2)))
    assert largest_clique(upper | upper.T) == expected
