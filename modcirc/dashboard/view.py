"""What every page shows a side of: one cluster, with some claims switched off. Its controls are kept in the URL."""

import argparse
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import streamlit as st

from modcirc import api
from modcirc.api.kinds import Audit, Choices, ClaimRow, Tier
from modcirc.errors import InputError
from modcirc.report import markdown


@dataclass(frozen=True)
class Settings:
    workspace: Path
    read_only: bool

    @classmethod
    def from_arguments(cls) -> Self:
        parser = argparse.ArgumentParser(prog="streamlit run app.py --")
        parser.add_argument("--workspace", type=Path, default=Path())
        parser.add_argument("--read-only", action="store_true")
        return cls(**vars(parser.parse_args(sys.argv[1:])))


@dataclass(frozen=True)
class View:
    settings: Settings
    choices: Choices
    target: str
    model: str
    members: list[ClaimRow]
    """Whether on or off."""
    tier: Tier
    off: tuple[str, ...]

    @property
    def counting(self) -> dict[str, Any]:
        """The arguments that say which claims count."""
        return {"tier": self.tier, "without": self.off}

    @cached_property
    def audit(self) -> api.Result[Audit]:
        return api.audit(self.target, **self.counting, workspace=self.settings.workspace, stored_only=True)


def choose_view(settings: Settings) -> View:
    """While a file is broken, the controls are still drawn from what they last offered, or the URL would lose them."""
    asked, fault = st.query_params.get("cluster"), None
    try:
        choices = st.session_state["choices"] = api.choices(workspace=settings.workspace)
    except InputError as error:
        if "members" not in st.session_state:
            raise
        choices, fault = st.session_state["choices"], error
    targets = list(dict.fromkeys([*choices.clusters, *choices.claims]))
    with st.sidebar:
        start = targets.index("ioi") if "ioi" in targets else 0
        label = "Cluster, or a claim to audit"
        target = st.selectbox(label, targets, start, key="cluster", bind="query-params", on_change=_start_afresh)
        if not fault:
            st.session_state["members"] = api.matrix(target, workspace=settings.workspace).data
        members = st.session_state["members"]
        tiers, ids = list(map(str, Tier)), [claim.id for claim in members.claims]
        tier = st.radio("Tier needed to be counted", tiers, tiers.index(Tier.CAUSAL), key="tier", bind="query-params")
        off = st.multiselect("Claims switched off", ids, key="off", bind="query-params", placeholder="None")
    if fault:
        raise fault
    if asked and asked not in targets:
        st.warning(
            markdown.escape(f"The address asks for {asked}, which this workspace does not have. This is {target}.")
        )
    return View(
        settings, choices, target, members.model, members.claims, Tier(tier), tuple(id for id in off if id in ids)
    )


def _start_afresh() -> None:
    st.session_state.update(off=[], shown=[], scope="behaviour")
