from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import modcirc
from modcirc.files.comments import with_comments_of
from tests.builders import write

OLD = """\
# yaml-language-server: $schema=../schemas/claim.schema.json
model: openai-community/gpt2  # Not Medium.
title: "Heads # that move names, 名前"
task: ioi
# From the notebook of 3 May.
components:
  # These were patched.
  mover: [9.9, 8.10]  # Check 8.10.
notes: |  # Rewrite this.
  # A heading, not a comment.
# The end."""
NEW = """\
# yaml-language-server: $schema=../schemas/claim.schema.json
# was: notes: |  # Rewrite this.
# The end.
format: 1
model: openai-community/gpt2  # Not Medium.
task: ioi
# From the notebook of 3 May.
# These were patched.
# was: mover: [9.9, 8.10]  # Check 8.10.
components: [L1H1]
"""


@pytest.mark.parametrize(("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_a_replaced_claim_keeps_its_comments_once(encoding, end):
    path = write("registry/mine.yaml", OLD.replace("\n", end).encode(encoding))
    for _ in range(2):
        modcirc.claim_add("mine", model="gpt2", task="ioi", components=["1.1"], force=True)
        assert path.read_text() == NEW


def test_every_way_to_replace_a_claim_keeps_them(tiny, cli):
    from tests.tiny import skilled_file

    other = write("other.yaml", "# Theirs.\nmodel: gpt2\ntask: ioi\ncomponents: [8.10]")
    for command in (
        ["claim", "add", other],
        ["claim", "import", write("heads.txt", "L0H1"), "--model", "gpt2", "--task", "ioi"],
        ["discover", skilled_file(count=24), "--model", tiny, "--method", "eap", "--size", 30],
    ):
        path = write("registry/mine.yaml", OLD)
        assert cli(*command, "--id", "mine", "--force").status == 0
        assert all(comment in path.read_text() for comment in ("# Not Medium.", "# Check 8.10.", "# The end."))
        assert not modcirc.claim_show("mine").is_stale


def test_a_copied_claim_keeps_them_and_no_output_replaces_a_yaml_file(cli):
    modcirc.claim_add(file=write("mine.yaml", OLD))
    assert "no output replaces a YAML file" in cli("task", "list", "--output", "registry/mine.yaml").err
    assert Path("registry/mine.yaml").read_text() == OLD


VALUES = ["a", "a#b", "'a # b'", '"é😀 # b"', "[a, b]", "\n  - a{}\n  - b", "[a,{}\n  b]", "'a\n  # b\n  c'", "a\n  b"]
BLOCKS = ["|{}\n  # a\n\n  b", ">+{}\n  a # b\n"]


@st.composite
def documents(draw, mark):
    parts = []
    for key in draw(st.lists(st.sampled_from("abcd"), min_size=1, unique=True)):
        value = draw(st.sampled_from(VALUES + BLOCKS))
        parts.append(f"{{}}\n{key}: {value}" + "{}" * (value in VALUES))
    text = "\n".join(parts) + draw(st.sampled_from(["", "\n"]))
    comments = [f"# {mark}{n}." * draw(st.booleans()) for n in range(text.count("{}"))]
    pieces = text.split("{}")
    spaced = [
        piece + " " * bool(c and piece[-1:] not in "\n") + c for piece, c in zip(pieces, [*comments, ""], strict=True)
    ]
    return "".join(spaced), comments


@given(documents("old"), documents("new"))
def test_all_comments_survive_and_no_value_changes(old, new):
    merged = with_comments_of(old[0].encode(), new[0].encode()).decode()
    assert yaml.safe_load(merged) == yaml.safe_load(new[0])
    assert all(merged.count(comment) == 1 for comment in filter(None, old[1] + new[1]))
    assert merged.count("# b") == new[0].count("# b") + sum("# b" in x for x in merged.split("\n") if "# was:" in x)
