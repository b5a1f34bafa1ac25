"""Reads two agents' replies side by side."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Final, NamedTuple

from traitgraph.message import MissingReply
from traitgraph.rubric.model import META_PART, Trait
from traitgraph.store.properties import META, SCORE
from traitgraph.store.reading.census import Census
from traitgraph.store.reading.measures import of_trait, on_scale
from traitgraph_graph.store import CypherFilter, Store

OUTSIDE_THE_SAMPLE: Final = True
"""In place of an answer that the judge was not asked for. Test for it with `is`, as it equals a score of 1."""


class PairableReply(NamedTuple):
    """A reply's scores, with the values by which it is paired and clustered."""

    id: str
    agent: str
    key: str | None
    cluster: str | None
    prompt: str | None
    """The prompt, without its middle if it is long."""
    followed: bool | None
    answers: Sequence[float | str | bool | None]
    """For each trait: its score, `False` if it does not apply, `OUTSIDE_THE_SAMPLE`, or `None` if none counts today."""


@dataclass(frozen=True)
class PairKey:
    """What replies are paired by: `id`, `conversation`, `opening`, `prompt`, `meta.KEY`, or with `None` nothing."""

    by: str | None
    by_case: bool = False
    """Whether a reply's case comes first, so that `by` is only for those that have none."""
    openings: Mapping[str, str] = field(default_factory=dict)
    """For `opening`: what stands for each conversation, by its key. A lone row goes by its prompt."""
    keys_by_name: Mapping[tuple[str | None, str | None], str] = field(default_factory=dict)
    """The key of each of those conversations, by agent and name."""

    @property
    def name(self) -> str:
        return "case" if self.by_case or self.by is None else self.by

    @property
    def parameters(self) -> dict[str, object]:
        """What `shorthand/key_of.cypher` needs."""
        openings = dict(self.openings) if self.by == "opening" else None
        return {"by_case": self.by_case, "key": _property(self.by or "case"), "openings": openings}

    def of_gap(self, gap: MissingReply) -> str | None:
        """Return the key that a reply in this gap would have."""
        if self.by_case and gap.case is not None:
            return f"{gap.meta['task']}/{gap.case}" if {"task", "epoch"} <= gap.meta.keys() else gap.case
        value: object
        if self.by == "opening":
            value = self.openings.get(self.keys_by_name.get((gap.agent, gap.conversation), ""), gap.prompt)
        elif self.by == "conversation":
            value = gap.conversation and re.sub(r"~[0-9a-f]{6}$", "", gap.conversation)
        elif self.by and self.by.startswith(META_PART):
            value = gap.meta.get(self.by.removeprefix(META_PART))
        else:
            value = getattr(gap, _property(self.by or "case"))
        spelled = str(value).lower() if isinstance(value, bool) else value
        return None if spelled is None else f"{'no case: ' * self.by_case}{spelled}"


class UsersWords(NamedTuple):
    """All that the user said in one conversation, in order."""

    agent: str
    key: str
    name: str
    prompts: tuple[str, ...]


def can_be_paired(store: Store, within: CypherFilter, agents: Sequence[str], key: PairKey) -> bool:
    """Say whether two agents' replies would make any pair. Beside cases, it is whether those with none would."""
    caseless = key.by_case and key.by is not None
    return bool(store.read("pairs/shared", within, agents=list(agents), caseless=caseless, **key.parameters))


def read_users_words(store: Store, within: CypherFilter, agents: Sequence[str]) -> Iterator[UsersWords]:
    """Yield what the user said in each of the agents' conversations. At a fork, one branch is followed."""
    for row in store.stream("pairs/prompts", within, agents=list(agents)):
        prompts = {id: prompt for id, _, prompt in row["messages"]}
        following = {before: id for id, before, _ in sorted(row["messages"], key=lambda each: each[0])}
        said, id = [], row["key"]
        while id in prompts:
            said.append(prompts.pop(id))
            id = following.get(id)
        yield UsersWords(row["agent"], row["key"], row["name"], tuple(each for each, _ in groupby(filter(None, said))))


def stream_replies(
    store: Store,
    within: CypherFilter,
    agents: Sequence[str],
    traits: Sequence[Trait],
    census: Census,
    *,
    key: PairKey,
    cluster_by: str,
) -> Iterator[PairableReply]:
    """Yield the agents' replies in the order of their keys."""
    for row in store.stream_as_sent(
        "pairs/replies",
        within,
        agents=list(agents),
        keys=[SCORE.key(trait.name) for trait in traits],
        traits=[of_trait(trait).as_parameter() for trait in traits],
        on_scale=on_scale(traits, census, whole=True),
        cluster=_property(cluster_by),
        **key.parameters,
    ):
        yield from map(PairableReply._make, row["replies"])


def _property(field: str) -> str:
    """Return the property behind `id`, `prompt`, `conversation`, `case` or `meta.KEY`."""
    if field.startswith(META_PART):
        return META.key(field.removeprefix(META_PART))
    # No message has a property called none.
    return "source_id" if field == "id" else field
