"""`discover --adopt`: writes failure modes into a rubric as traits, or starts a rubric with them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from traitgraph.discovery.editing import mode_named
from traitgraph.errors import InputError
from traitgraph.rubric.fingerprint import wording
from traitgraph.rubric.loading import parse_rubric
from traitgraph.rubric.model import Rubric
from traitgraph.settings import FILE
from traitgraph.store.catalog import BUILT_IN
from traitgraph.store.notes import StoredMode, read_modes
from traitgraph.tuning.rewording import write_wording
from traitgraph.tuning.yaml_edit import YamlText, as_block
from traitgraph.workspace.view import StoreView
from traitgraph_graph.whole_file import written_whole

_NAME = "failure_modes"
"""Of a new rubric, or of the dimension that a rubric with dimensions gets."""
_NEW_FILE = "rubric.yaml"


@dataclass(frozen=True, kw_only=True)
class Adoption:
    """What `--adopt` wrote."""

    file: Path
    traits: Sequence[str]
    is_new_rubric: bool


def adopt(view: StoreView, names: Sequence[str]) -> Adoption:
    """Add a pass/fail trait of whole conversations for each of these modes. No other trait's score goes stale."""
    if not names:
        raise InputError("name the failure modes to adopt. `traitgraph query modes` lists them.")
    modes = read_modes(view.store)
    traits = {name: _as_trait(mode_named(modes, name)) for name in names}
    if view.sourced.origin == BUILT_IN and not view.is_rubric_chosen:
        return _start_a_rubric(view.root, traits)
    rubric, origin = view.rubric, Path(view.sourced.origin)
    if view.sourced.origin == BUILT_IN or not origin.exists():
        raise InputError(f"the rubric {rubric.name} is in no file here. Run `traitgraph init`, which writes it out.")
    if taken := [name for name in traits if name in {*rubric.traits, *(each.name for each in rubric.dimensions)}]:
        raise InputError(f"the rubric has {taken[0]} already. If that is another thing, --rename the mode first.")
    folder, texts = origin if origin.is_dir() else origin.parent, _with_traits(rubric, traits)
    edited = parse_rubric({**rubric.files, **texts}, rubric.origin)
    if any(wording(rubric, trait) != wording(edited, edited.traits[name]) for name, trait in rubric.traits.items()):
        raise InputError(f"the traits cannot be added to {origin} without changing its others, so nothing was written.")
    for name, text in texts.items():
        if name in rubric.files:
            write_wording(folder / name, rubric, edited)
        else:
            _write(folder / name, text)
    return Adoption(file=folder / next(iter(texts)), traits=list(traits), is_new_rubric=False)


def _as_trait(mode: StoredMode) -> dict[str, object]:
    return {
        "type": "pass_fail",
        "unit": "conversation",
        "sees": ["system", "history", "tools"],
        # A judge passes a trait when the answer to its question is yes, and a mode's question asks for the fault.
        "description": (
            f'Is the conversation free of the fault that this asks about: "{mode.question}" '
            "It is free of it, and passes, if the answer to that is no, or the occasion never arose."
        ),
    }


def _with_traits(rubric: Rubric, traits: Mapping[str, object]) -> dict[str, str]:
    """Return the new text of each file that changes. The one that gets the traits comes first."""
    root = PurePath(rubric.places["", "name"].file).name
    own = next((each for each in rubric.dimensions if each.name == _NAME), None)
    name = PurePath(rubric.places[own.traits[0].name,].file).name if own else root
    document = YamlText(rubric.files[name])
    if "traits" in document.keys([]):
        document.add_entries(["traits"], traits)
    elif own:
        document.add_entries(["dimensions", _NAME, "traits"], traits)
    elif all(PurePath(rubric.places[each,].file).name == root for each in rubric.traits):
        document.add_entries(["dimensions"], {_NAME: {"traits": traits}})
    else:
        # Each dimension has a file of its own.
        if "dimensions" in document.keys([]):
            document.add_item([], "dimensions", _NAME)
        return {f"{_NAME}.yaml": as_block({"traits": traits}), root: document.text}
    return {name: document.text}


def _start_a_rubric(root: Path, traits: Mapping[str, object]) -> Adoption:
    file, settings = root / _NEW_FILE, root / FILE
    if file.exists():
        raise InputError(f"{file} is there already. To add the traits to it, pass --rubric {_NEW_FILE}.")
    text = as_block({"name": _NAME, "intent": False, "traits": traits})
    parse_rubric({_NEW_FILE: text}, str(root))
    _write(file, text)
    others = settings.read_text(encoding="utf-8-sig") if settings.exists() else ""
    _write(settings, f'rubric = "./{_NEW_FILE}"\n{others}')
    return Adoption(file=file, traits=list(traits), is_new_rubric=True)


def _write(file: Path, text: str) -> None:
    with written_whole(file) as draft:
        draft.write_text(text, encoding="utf-8")
