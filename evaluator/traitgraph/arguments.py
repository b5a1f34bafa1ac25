"""The keyword arguments that several of `Project`'s methods share, so that editors and type checkers know them."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal, TypedDict

from traitgraph.message import MetaValue
from traitgraph.replay.targets import NamedTarget
from traitgraph.runs.ingest import Source
from traitgraph.selection import Selection


class ReadArguments(TypedDict, total=False):
    """How files are read, where detection should not decide."""

    format: str | None
    mapping: Mapping[str, str]
    final_only: bool
    subagents: bool
    actions: bool
    no_context: bool
    keep_secrets: bool
    set: Mapping[str, MetaValue]
    encoding: str | None
    date_order: Literal["dmy", "mdy"] | None


class IngestArguments(ReadArguments, total=False):
    """Those of `Project.plan_ingest`."""

    select: Selection
    batch: bool
    take_over: bool
    replace_text: bool
    keep_fingerprints: bool
    sample: str | float | None


class WatchArguments(ReadArguments, total=False):
    """Those of `Project.plan_watch`."""

    sample: str | float | None
    daily_budget: float | None
    by: str | None
    write_back: bool
    reset_baseline: bool
    select: Selection


class RescoreArguments(TypedDict, total=False):
    """Those of `Project.plan_rescore`."""

    select: Selection
    force: bool
    full: bool
    accept: bool
    batch: bool
    take_over: bool
    replace_corrections: bool
    locate: bool
    sample: str | float | None


class TrialArguments(TypedDict, total=False):
    """Those of `Project.plan_trial`."""

    sample: int
    seed: int
    against: str | Path | None
    select: Selection
    labelled: bool


class DiscoveryArguments(TypedDict, total=False):
    """The keywords of `Project.plan_discovery`."""

    size: int
    seed: int
    about: str | None
    batch: bool
    select: Selection


class ReplayArguments(TypedDict, total=False):
    """Those of `Project.plan_replay`."""

    control: NamedTarget | None
    failing: str | None
    traits: str | Sequence[str]
    repeat: int
    system: str | Path | None
    tools: str | Path | None
    select: Selection


class TuningArguments(TypedDict, total=False):
    """Those of `Project.plan_tuning`."""

    rounds: int
    apply: bool
    select: Selection


class DeepArguments(ReadArguments, total=False):
    """Those of `Project.plan_deep`."""

    sources: Source | Iterable[Source]
    prompt: str | None
    evidence: str | None
    last_only: bool
    save: bool
    select: Selection


class AuditArguments(TypedDict, total=False):
    """Those of `Project.plan_audit`."""

    repeat: int
    router: int
    seed: int
    select: Selection
