"""A vocabulary: each module with its graph, interpretation, heatmaps and tasks; and the comparison with baselines."""

import streamlit as st

from modcirc import api
from modcirc.dashboard import widgets
from modcirc.dashboard.view import View
from modcirc.report.document import Heading, Paragraph
from modcirc.report.evaluation_blocks import evaluation_blocks
from modcirc.report.vocabulary_blocks import module_blocks


def show(view: View) -> None:
    widgets.show(Heading("Modules that tasks share", 1))
    if not view.choices.vocabularies:
        widgets.show(Paragraph("There is no vocabulary yet. Run: modcirc vocab learn --id ID"))
        return
    id = st.selectbox("Vocabulary", view.choices.vocabularies, key="vocabulary", bind="query-params", width=480)
    whole = api.vocab_show(id, workspace=view.settings.workspace)
    labels = ["One module", "All modules", "Against the baselines"]
    one, all, compared = st.tabs(labels, key="modules", on_change="rerun", bind="query-params")
    if one.open:
        with one:
            names = [f"{number}: {' '.join(module.nodes)}" for number, module in enumerate(whole.data.modules, 1)]
            chosen = st.selectbox("Module", names, key="module", bind="query-params", width=480)
            found = api.vocab_show(f"{id}/{names.index(chosen) + 1}", workspace=view.settings.workspace)
            widgets.document(module_blocks(found.data.modules[0], len(found.data.tasks)), "module", found)
    if all.open:
        with all:
            widgets.document(whole.document()[1:], "modules", whole, "modules")
    if compared.open:
        with compared:
            widgets.document(evaluation_blocks(whole.data), "evaluation", whole, "ratings")
