"""What a user does to failure modes: renames, merges and dismisses them. Later runs keep to that."""

from collections.abc import Mapping, Sequence

from traitgraph.discovery.grouping import as_name
from traitgraph.errors import InputError, did_you_mean
from traitgraph.store.notes import StoredMode, edit_mode, merge_modes, read_modes
from traitgraph_graph.store import Store


def mode_named(modes: Sequence[StoredMode], name: str) -> StoredMode:
    """Return the mode that has this name. It is an error if there is none."""
    if found := next((mode for mode in modes if mode.name == name), None):
        return found
    names = [mode.name for mode in modes]
    advice = f" There are: {', '.join(names)}." if names else " Run `traitgraph discover` first."
    raise InputError(f'there is no failure mode "{name}".{did_you_mean(name, names) or advice}')


def edit_modes(store: Store, *, rename: Mapping[str, str], merge: Mapping[str, str], dismiss: Sequence[str]) -> None:
    """Dismiss, merge and rename modes, all by their present names. Renaming a dismissed one brings it back."""
    modes = read_modes(store)
    for name in (*rename, *merge, *merge.values(), *dismiss):
        mode_named(modes, name)
    if gone := sorted(merge.keys() & {*merge.values(), *rename, *dismiss}):
        raise InputError(f"{gone[0]} is to be merged into another mode, so nothing else can be done with it.")
    for old, new in rename.items():
        if new != as_name(new) or not new:
            raise InputError(f'"{new}" cannot name a mode. Use lower-case letters, digits and _, as for a trait.')
        if new in {
            *(mode.name for mode in modes if mode.name != old),
            *(rename[each] for each in rename if each != old),
        }:
            raise InputError(
                f"there is a mode {new} already. To make one of the two, merge them (--merge {old}={new})."
            )
    for name in dismiss:
        edit_mode(store, name, dismissed=True)
    for name, into in merge.items():
        merge_modes(store, name, into)
    for mode in (mode for mode in read_modes(store) if mode.name in rename):
        edit_mode(store, mode.name, name=rename[mode.name], was=[*mode.was, mode.name], dismissed=None)
