"""A vocabulary, one of its modules, and a task's match with it, as documents."""

from modcirc.claims.interpretation import COMPUTED, Heatmap, Interpretation
from modcirc.composition.conditions import step
from modcirc.conventions import SIGNIFICANT
from modcirc.report import vocabulary_records
from modcirc.report.coverage_blocks import provenance_lines
from modcirc.report.document import Bullets, Document, Figure, Heading, Paragraph, Steps, Table
from modcirc.report.figures import percent, probability, span
from modcirc.report.layouts import Layout
from modcirc.vocabulary.matching import Match
from modcirc.vocabulary.overview import Calls, ModuleRow, Overview
from modcirc.vocabulary.recovery import Recovery
from modcirc.words import counted, listed

NODE_KEY = "L3H4 is a head, L3O42 an attention-output neuron, L3N42 an MLP input neuron and L3D42 an MLP output neuron."
_HOT = 0.5


def overview_document(found: Overview) -> Document:
    settings, said = found.settings, [module.interpretation for module in found.modules]
    specific = sum(bool(one.score and one.score.is_specific) for one in said)
    rows = [
        [_number(m.id), " ".join(m.nodes), str(len(m.tasks)), percent(m.reusability, 0), _auc(m.interpretation)]
        for m in found.modules
    ]
    notes = [
        f"The {settings.recipe} recipe, in {found.dtype}, on {listed((task.name for task in found.tasks), 40)}.",
        f"{found.reusable:,} nodes are reusable, and were partitioned by {settings.partitioner} with seed "
        f"{settings.seed}. At most {settings.max_modules} modules are kept, and {settings.max_per_task} for one task.",
        f"Each module is a discovered claim, {found.id}/1 and so on. The file is {found.file}.",
    ]
    steps = [
        step("See a module's graph, tasks and heatmaps.", "vocab", "show", found.modules[0].id),
        step("See which modules a new task uses.", "vocab", "match", found.id, "TASK"),
        step("Compare it with the baselines, on unseen tasks.", "vocab", "evaluate", found.id),
    ]
    return [
        Heading(f"{found.id}: modular circuits of {found.model}", 1),
        Paragraph(
            f"{counted(len(rows), 'module')}, with {counted(sum(len(m.nodes) for m in found.modules), 'node')} "
            f"of which {len(found.heads):,} are heads, from {counted(len(found.tasks), 'task')}.",
            strong=True,
        ),
        Bullets(notes),
        Heading("Modules"),
        Table(["", "nodes", "tasks", "whole in", "AUC"], rows, "rlrrr"),
        Paragraph(
            f"{NODE_KEY} A task uses a module if its subgraph holds over half of it; `whole in` is the share of the "
            "training tasks that hold all of it. The AUC says how well the interpretation picks out held-out texts "
            f"that activate the module, where chance is 0.5. * marks the {specific} that clearly beat both chance and "
            "the other modules' interpretations."
        ),
        Heading("Interpretations"),
        Bullets([f"{_number(m.id)} ({_source(m.interpretation)}): {m.interpretation.text}" for m in found.modules]),
        Heading("What to do next"),
        Steps(steps),
    ]


def _number(id: str) -> str:
    return id.rpartition("/")[2]


def _auc(said: Interpretation) -> str:
    return f"{said.score.auc:.2f}{'*' if said.score.is_specific else ' '}" if said.score else ""


def _source(said: Interpretation) -> str:
    if said.source != COMPUTED:
        return f"written by {said.source}"
    return f"computed summary; {said.fallback}" if said.fallback else "computed summary"


def module_document(found: Overview) -> Document:
    (module,) = found.modules
    return [Heading(f"{module.id}: a module of {found.model}", 1), *module_blocks(module, len(found.tasks))]


def module_blocks(module: ModuleRow, tasks: int) -> Document:
    said = module.interpretation
    edges = listed((f"{source} → {target}" for source, target in module.edges), 20)
    return [
        Paragraph(said.text, strong=True),
        Bullets(
            [
                f"The interpretation: {_source(said)}. {_score_line(said)}",
                f"Used by {len(module.tasks)} of {counted(tasks, 'training task')}"
                f"{': ' * bool(module.tasks)}{listed(module.tasks, 40)}. Whole in {percent(module.reusability, 0)}.",
                f"Nodes: {listed(module.nodes, 40)}. Edges: {edges}.",
            ]
        ),
        Figure("module"),
        Paragraph(NODE_KEY),
        Heading("Texts that activate it most"),
        Figure("heatmaps"),
        Bullets([f"{heatmap.task}: {_marked(heatmap)}" for heatmap in said.heatmaps]),
    ]


def _score_line(said: Interpretation) -> str:
    if not (score := said.score):
        return "It has no score, since the held-out texts all activate the module alike."
    others = "; the other modules' get {:.2f} to {:.2f}".format(*score.others[::2]) if score.others else ""
    within = "" if score.within_tasks is None else f" Among texts of one task it is {score.within_tasks:.2f}."
    return (
        f"On {score.texts:,} held-out texts its AUC is {score.auc:.2f} (interval {score.interval[0]:.2f} to "
        f"{score.interval[1]:.2f}; chance 0.5{others}).{within}"
    )


def _marked(heatmap: Heatmap) -> str:
    pieces = zip(heatmap.tokens, heatmap.heat, strict=True)
    return " ".join("".join(f"[{token}]" if heat >= _HOT else token for token, heat in pieces).split())


def calls_document(found: Calls) -> Document:
    fact = f"For {found.id}, this would make {counted(found.calls, 'call')} to {found.llm} at {found.server}."
    return [Paragraph(f"{fact} Nothing was sent.")]


def match_document(found: Match) -> Document:
    used = [module for module in found.modules if module.used]
    notes = [f"This model cannot do the task: {found.skill.fault}."] if found.skill.fault else []
    notes += ["The vocabulary was learned from this task, so this is no test of it."] * found.is_training_task
    modules = [
        f"{_number(m.id)}: {len(m.in_subgraph)} of {len(m.nodes)} nodes ({' '.join(m.in_subgraph)}), "
        f"{percent(m.share)}. {'' if m.roles else m.interpretation}".strip()
        for m in used
    ]
    covered = [
        [c.by, f"{c.kind}s", str(c.nodes), percent(c.value), f"{span(c.interval)}%", f"{span(c.chance)}%"]
        for c in found.covered
    ]
    left = [[node.node, f"{node.effect:+.3f}", percent(node.share)] for node in found.left]
    return [
        Heading(f"{found.task} in the vocabulary {found.vocabulary}", 1),
        Paragraph(
            f"It uses {counted(len(used), 'module')}. They hold {sum(len(m.in_subgraph) for m in used)} of the "
            f"{found.subgraph} nodes of its subgraph, and {percent(sum(m.share for m in used), 0)} of those nodes' "
            f"effect on {counted(found.pairs, 'pair')}.",
            strong=True,
        ),
        *([Bullets(notes)] if notes else []),
        *(_recovery_blocks(found, found.recovery) if found.recovery else []),
        Heading("The modules that it uses"),
        Bullets(modules) if modules else Paragraph("Its subgraph holds over half of none."),
        Heading("What they cover"),
        Table(["held by", "kind", "nodes", "share", "interval", "chance"], covered, "llrrll"),
        Paragraph(
            "Each share is of the absolute effect of all the model's nodes of that kind, so kinds do not add up. "
            "Chance is the range of as many random nodes of that kind."
        ),
        Heading("What is left"),
        Table(["node", "effect", "of the subgraph's"], left, "lrr") if left else Paragraph("Nothing of its subgraph."),
        Bullets([NODE_KEY, *provenance_lines(found.measurements)]),
    ]


def _recovery_blocks(found: Match, r: Recovery) -> Document:
    verdict = f"{r.recovered / r.chance:.1f} times chance" if r.p < SIGNIFICANT else "no better than chance"
    lines = [
        f"Module {_number(module.id)}{'' if module.used else ', not used'}. In the claim: "
        f"{'; '.join(f'{listed(heads)}, {role}' for role, heads in module.roles.items())}. "
        f"Interpretation: {module.interpretation}"
        for module in found.modules
        if module.roles
    ]
    return [
        Heading(f"Against {r.claim}"),
        Paragraph(
            f"The vocabulary's {counted(r.held, 'head')} hold {r.recovered} of its {r.claimed}, which is {verdict}. As "
            f"many random heads would hold {r.chance:.1f} (p = {probability(r.p)}), and with as many in each layer "
            f"{r.chance_by_layer:.1f} (p = {probability(r.p_by_layer)})."
            + (f" Missed: {listed(r.missed, 30)}." if r.missed else "")
        ),
        *([Bullets(lines)] if lines else []),
    ]


OVERVIEW = Layout(
    overview_document, {"modules": vocabulary_records.modules, "ratings": vocabulary_records.ratings}, ("baselines",)
)
MODULE = Layout(module_document, {"modules": vocabulary_records.modules}, ("module", "heatmaps"))
MATCH = Layout(match_document, vocabulary_records.MATCH)
CALLS = Layout(calls_document)
