"""What `verify` found."""

from modcirc.circuits.verification import Verification
from modcirc.claims.evidence import Outcome
from modcirc.composition.conditions import step
from modcirc.report.claim_records import readings
from modcirc.report.document import Bullets, Document, Heading, Paragraph, Steps
from modcirc.report.finding_blocks import decisive_lines, finding_blocks
from modcirc.report.layouts import Layout


def verification_document(result: Verification) -> Document:
    if not result.moves_tier:
        tier = f"Only a float32 test of a registry's claim on its own task is kept, so its tier stays {result.tier}."
    elif result.tier is result.reported_tier:
        tier = f"Its tier stays {result.tier}."
    else:
        tier = f"Its tier moves from {result.reported_tier}, as reported, to {result.tier}."
    verdict = "support" if result.outcome is Outcome.SUPPORTS else "do not support"
    source = "computed" if any(m.source == "computed" for m in result.measurements) else "cached"
    kept = "They are kept in data/evidence/." * result.moves_tier
    origin = (
        f"These results were {source}. {kept}"
        if result.measurements
        else "These are stored results; --fresh runs the tests again."
    )
    return [
        Heading(f"{result.claim} on {result.task}", 1),
        Paragraph(f"The tests {verdict} the claim. {tier}", strong=True),
        Bullets([*decisive_lines(result.findings), origin.strip()]),
        *finding_blocks(result.findings),
        Heading("What to do next"),
        Steps(
            [
                step("Set it among the other claims.", "audit", result.claim),
                step("Describe it in a paper.", "statement", result.claim),
            ]
        ),
    ]


VERIFICATION = Layout(verification_document, {"tests": lambda result: readings(result.findings)}, ("curve",))
