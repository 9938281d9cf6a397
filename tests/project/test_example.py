"""docs/example.md, on the real GPT-2 Small."""

import re
import shutil

import pytest

from tests.builders import ROOT
from tests.project import manual

# A figure has decimals, or is a percentage or the end of a range. Another processor may round it the other way.
_FIGURE = re.compile(r"(-?\d+\.\d+|-?\d+(?=%|–| to -?\d)|(?<=–)\d+|(?<=\d to )-?\d+)")


def quotes(output, quote):
    """Whether the output holds the quote, with any line breaks, and with figures within one in their last digit."""
    parts = _FIGURE.split(" ".join(quote.split()))
    pattern = r"(-?\d+(?:\.\d+)?)".join(map(re.escape, parts[::2]))
    return any(
        all(
            abs(float(ours) - float(theirs)) < 1.5 * 10 ** -len(ours.partition(".")[2])
            for ours, theirs in zip(parts[1::2], match.groups(), strict=True)
        )
        for match in re.finditer(pattern, " ".join(output.split()))
    )


@pytest.mark.parametrize(
    ("output", "fits"),
    [
        ("So L4H3: 25 keep\n  84.8% (0–13%).", True),
        ("L4H3: 25 keep 84.9% (0–14%)", False),
        ("L4H3: 25 keep 84.7% (0–16%)", False),
        ("L4H3: 26 keep 84.7% (0–14%)", False),
        ("L4H4: 25 keep 84.7% (0–14%)", False),
    ],
)
def test_a_quote_may_differ_only_by_rounding(output, fits):
    assert quotes(output, "L4H3: 25 keep 84.7% (0–14%)") is fits


def test_the_example_gives_the_output_that_it_quotes(cli):
    table = ROOT / "docs/agreement.csv"
    assert table.read_text().startswith(*manual.blocks("docs/example.md", "csv"))
    shutil.copy(table, ".")
    missing, quoted = [], 0
    for found in manual.code("docs/example.md"):
        for call in manual.calls(found) if found.language == "sh" else ():
            ran = cli(*call.words)
            assert ran.status == 0, f"{call}\n{ran.err}"
        if found.language == "text":
            quoted += 1
            missing += [f"{q}is not in\n{ran.out}" for q in found.text.split("...\n") if not quotes(ran.out, q)]
    assert quoted and not missing, "\n".join(missing)
