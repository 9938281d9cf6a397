"""A new task is a file in data/tasks/, and nothing else."""

import pytest

import modcirc
from modcirc.api.targets import replaced_tasks
from modcirc.tasks.catalog import load_task
from modcirc.tasks.suite import load_suite
from modcirc.workspace import Workspace
from tests.builders import ROOT, write

TABLE = "text,label\nripe tomato,red\nfresh grass,green\nclear sky,blue\n"
KINDS = {
    "words": "clean: A {w1} is\ncorrupted: A {w2} is\ncorrect: x\nincorrect: y\nwords: {w: [tomato, sky, fig]}",
    "dataset": "clean: A {text} is\ncorrupted: A dull thing is\ncorrect: '{label}'\nincorrect: y\ndataset: mine.csv",
    "choices": "choices: {question: 'A {text} is'}\ndataset: mine.csv",
    "a table in place of the Hub": "choices: {question: 'A {text} is'}\ndataset: {hub: owner/name}",
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_new_task_is_listed_loaded_and_in_the_suite_as_its_files_now_stand(kind):
    for word in ("tomato", "cherry"):
        write("data/tasks/mine.csv", TABLE.replace("tomato", word))
        write("data/tasks/mine.yaml", f"family: Mine\npairs: {{evaluation: 3}}\n{KINDS[kind]}".replace("tomato", word))
        (task,) = load_suite(Workspace.at())["mine"]
        assert task == load_task("mine", Workspace.at())
        assert len(task.pairs) == 3 and any(word in pair.clean for pair in task.pairs)
    (row,) = (row for row in modcirc.task_list().data.tasks if row.name == "mine")
    assert (row.evaluation, row.problem) == (3, None)


def test_a_copy_of_a_shipped_task_is_said_to_replace_it_once_its_table_differs():
    for name in ("antonym.yaml", "antonym.csv"):
        table = write(f"data/tasks/{name}", (ROOT / "data/tasks" / name).read_bytes())
    assert replaced_tasks(Workspace.at(), ["antonym"]) == []
    write(table, "\n".join(table.read_text().splitlines()[:-1]))
    assert replaced_tasks(Workspace.at(), ["antonym"]) == ["data/tasks/antonym.yaml replaces the shipped antonym."]


def test_the_shipped_tasks_pass_the_check_in_a_clone():
    assert modcirc.claim_check(workspace=ROOT).claims
