"""From a task's form to its pairs, or a corpus's texts."""

import random
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from modcirc.errors import InputError, Problem, raise_if_any, suggest
from modcirc.files.yaml_file import Document, plain_key
from modcirc.tasks.rows import dataset_rows
from modcirc.tasks.slots import Numbers, fill, fill_answers, last_character, slots_in
from modcirc.tasks.task import Corpus, Metric, Pair, Position, Task, joined
from modcirc.tasks.task_form import Join, Splits, TaskForm, Template

_DRAWS_FOR_A_NEW_PROMPT = 200
_from_templates: WeakKeyDictionary[Document, Task] = WeakKeyDictionary()


def build_task(name: str, form: TaskForm, document: Document) -> Task:
    if form.dataset:
        return _build_task(name, form, document)
    # A task of templates follows from its document alone, which stays the same object until its file changes.
    if document not in _from_templates:
        _from_templates[document] = _build_task(name, form, document)
    return replace(_from_templates[document], name=name)


def _build_task(name: str, form: TaskForm, document: Document) -> Task:
    if form.text:
        raise InputError(document.problem(("text",), "is a corpus, not a task with pairs. Pass it as --corpus."))
    templates = [_completed(template, form) for template in form.templates or [Template()]]
    for position, place in form.positions.items():
        if not any(slots_in(t.clean or "").count(plain_key(place.slot)) >= place.occurrence for t in templates):
            fault = f"no clean prompt has occurrence {place.occurrence} of {{{place.slot}}}. Correct the position."
            raise InputError(document.problem(("positions", position), fault))
    if form.dataset and form.pairs and form.pairs.column:
        return Task(
            name, form.metric, *_split_by_column(form, templates, document, plain_key(form.pairs.column)), form.bos
        )
    splits = form.pairs or (None if form.dataset else Splits())
    pairs = (_from_dataset if form.dataset else _from_words)(form, templates, document, splits)
    cut = splits.evaluation if splits else len(pairs)
    return Task(name, form.metric, tuple(pairs[:cut]), tuple(pairs[cut:]), form.bos)


def build_corpus(name: str, form: TaskForm, document: Document) -> Corpus:
    if not form.text or not form.dataset:
        raise InputError(document.problem((), 'is not a corpus. Give it a `dataset`, and `text: "{text}"`.'))
    columns = slots_in(form.text)
    path, rows = dataset_rows(form.dataset, columns, document)
    texts, problems = [], []
    for row in rows:
        try:
            texts.append(fill(form.text, row.cells))
        except InputError as error:
            problems.append(Problem(str(error), path, row.line))
    raise_if_any(problems)
    return Corpus(name, tuple(texts), form.max_tokens, form.bos)


def _completed(template: Template, form: TaskForm) -> Template:
    parts = ["clean", "corrupted"] if form.metric is Metric.KL else ["clean", "corrupted", "correct", "incorrect"]
    columns = {part: f"{{{part}}}" for part in parts}
    return Template.model_validate(
        {part: getattr(template, part) or getattr(form, part) or columns.get(part) for part in Template.model_fields}
    )


def _slots(template: Template) -> list[str]:
    texts = [template.clean, template.corrupted, template.group]
    for answers in (template.correct, template.incorrect):
        texts += [answers.above, answers.up_to] if isinstance(answers, Numbers) else answers or []
    return list(dict.fromkeys(slot for text in texts for slot in slots_in(text or "")))


def _pair(
    form: TaskForm, templates: list[Template], turn: int, values: Mapping[str, Any], path: Path, line: int
) -> Pair:
    template = templates[turn]
    if len(templates) == 1 and str(values.get("template")).isdecimal():  # A table can number its own.
        turn = int(values["template"]) - 1
    try:
        clean, corrupted = fill(template.clean or "", values), fill(template.corrupted or "", values)
        correct, incorrect = (
            tuple(
                dict.fromkeys(a if form.join is Join.NONE else joined(clean, a) for a in fill_answers(x or (), values))
            )
            for x in (template.correct, template.incorrect)
        )
        group = fill(template.group, values) if template.group else str(values.get("group") or "") or None
        if clean == corrupted:
            raise InputError("the clean and corrupted prompts are the same, so nothing has an effect. Change one.")
        if form.metric is not Metric.KL and not (correct and incorrect):
            raise InputError("the pair needs a correct and an incorrect answer. Give both.")
        if both := set(correct) & set(incorrect):
            raise InputError(f"{min(both)!r} is both a correct and an incorrect answer. Change one.")
    except InputError as error:
        raise InputError(Problem(str(error), path, line)) from None
    positions = {
        name: Position(character, place.offset)
        for name, place in form.positions.items()
        if (character := last_character(template.clean or "", values, place.slot, place.occurrence)) is not None
    }
    return Pair(
        clean, corrupted, correct, incorrect, group, {**positions, "END": Position(len(clean) - 1)}, turn, path, line
    )


def shuffled(items: Sequence[Any], rng: random.Random) -> Iterator[Any]:
    # Only `random()` is promised to give the same numbers in every version of Python.
    left = list(items)
    while left:
        yield left.pop(int(rng.random() * len(left)))


def _from_words(form: TaskForm, templates: list[Template], document: Document, splits: Splits | None) -> list[Pair]:
    words = {plain_key(name): list(dict.fromkeys(listed)) for name, listed in form.words.items()}
    lines = [document.line(("templates", n) if form.templates else ("clean",)) for n in range(len(templates))]
    sources = [
        _word_lists(template, words, document.path, line) for template, line in zip(templates, lines, strict=True)
    ]
    rng = random.Random(form.seed)
    pairs: dict[str, Pair] = {}
    wanted = splits.evaluation + splits.discovery if splits else 0
    while len(pairs) < wanted:
        turn = len(pairs) % len(templates)
        for attempt in count():
            if attempt == _DRAWS_FOR_A_NEW_PROMPT:
                fault = f"the words give too few different prompts for {wanted} pairs. Add words, or lower `pairs`."
                raise InputError(document.problem(("pairs",), fault))
            draws = {name: shuffled(listed, rng) for name, listed in words.items()}
            values = {slot: next(draws[name]) for slot, name in sources[turn].items()}
            pair = _pair(form, templates, turn, values, document.path, lines[turn])
            if pairs.setdefault(pair.clean, pair) is pair:
                break
    return list(pairs.values())


def _word_lists(template: Template, words: Mapping[str, list[str]], path: Path, line: int) -> dict[str, str]:
    """The list that each slot draws from."""
    lists = {slot: slot if slot in words else re.sub(r"_?\d+$", "", slot) for slot in _slots(template)}
    for slot, name in lists.items():
        if name not in words:
            remedy = suggest(name, words, f"List {name} under `words`, or give a `dataset` with that column.")
            raise InputError(Problem(f"nothing fills {{{slot}}}. {remedy}", path, line))
        if (needed := list(lists.values()).count(name)) > len(words[name]):
            raise InputError(Problem(f"the template needs {needed} different words for {name}. Add more.", path, line))
    return lists


def _from_dataset(form: TaskForm, templates: list[Template], document: Document, splits: Splits | None) -> list[Pair]:
    assert form.dataset
    if form.words:
        raise InputError(document.problem(("words",), "slots come from `words` or a `dataset`. Keep one of the two."))
    path, rows = dataset_rows(form.dataset, list(dict.fromkeys(s for t in templates for s in _slots(t))), document)
    wanted = splits.evaluation + splits.discovery if splits else len(rows)
    pairs: list[Pair] = []
    problems: list[Problem] = []
    seen: set[str] = set()
    for row in shuffled(rows, random.Random(form.seed)) if splits else rows:
        if len(pairs) == wanted:
            break
        try:
            pair = _pair(form, templates, len(pairs) % len(templates), row.cells, path, row.line)
        except InputError as error:
            problems += error.problems
            continue
        if not splits or pair.clean not in seen:
            seen.add(pair.clean)
            pairs.append(pair)
    raise_if_any(sorted(problems, key=lambda problem: problem.line or 0))
    if len(pairs) < wanted:
        fault = f"{wanted} pairs are asked for, but the dataset has {len(pairs)} different prompts. Lower `pairs`."
        raise InputError(document.problem(("pairs",), fault))
    return pairs


def _split_by_column(
    form: TaskForm, templates: list[Template], document: Document, column: str
) -> tuple[tuple[Pair, ...], tuple[Pair, ...]]:
    assert form.dataset
    splits: dict[str, list[Pair]] = {"evaluation": [], "discovery": []}
    rows, problems = dataset_rows(form.dataset, [column], document)[1], []
    for row, pair in zip(rows, _from_dataset(form, templates, document, None), strict=True):
        if (name := str(row.cells[column]).strip().lower()) in splits:
            splits[name].append(pair)
        else:
            problems.append(pair.problem(f"{column} is {name!r}. Write evaluation or discovery."))
    searched = {pair.clean for pair in splits["discovery"]}
    problems += [
        p.problem("this prompt is in both splits. Keep it in one.") for p in splits["evaluation"] if p.clean in searched
    ]
    raise_if_any(problems)
    if not splits["evaluation"]:
        raise InputError(document.problem(("pairs",), "no row is for evaluation. Mark some."))
    return tuple(splits["evaluation"]), tuple(shuffled(splits["discovery"], random.Random(form.seed)))
