"""Puts a wording into a rubric's YAML: in memory, as a diff, and on disk."""

import re
from dataclasses import replace
from difflib import SequenceMatcher, unified_diff
from pathlib import Path, PurePath

import yaml

from traitgraph.errors import InputError, TraitgraphError
from traitgraph.rubric.loading import parse_rubric
from traitgraph.rubric.model import Rubric, Trait
from traitgraph.store.catalog import BUILT_IN, SourcedRubric
from traitgraph.tuning.wording import AnchorKey, Wording, group_of, spelled
from traitgraph.tuning.yaml_edit import YamlText
from traitgraph_graph.whole_file import written_whole

# These leave a byte-order mark in the text, so that it is written back.
_ENCODINGS = ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_LINE_END = re.compile(r"\r\n|\r|\n")
_MARK = "\ufeff"


def reworded(rubric: Rubric, trait: Trait, wording: Wording) -> Rubric:
    """Return the rubric with a new wording in one trait's YAML. It is an error if anything else would change."""
    name, wanted = _file_name(rubric, trait), wording.given_to(trait)
    try:
        edited = parse_rubric({**rubric.files, name: _edited(rubric.files[name], trait, wording)}, rubric.origin)
    except (InputError, KeyError, yaml.YAMLError):
        edited = None
    dimensions = tuple(
        replace(each, traits=tuple(wanted if one.name == trait.name else one for one in each.traits))
        for each in rubric.dimensions
    )
    if edited is None or edited != replace(rubric, dimensions=dimensions):
        raise InputError(
            f"{rubric.places[trait.name,]}: the wording of {trait.name} cannot be changed by itself. If it is shared "
            "through a YAML anchor (&) or alias (*), write it out in full, which makes no score stale."
        )
    return edited


def _file_name(rubric: Rubric, trait: Trait) -> str:
    return PurePath(rubric.places[trait.name,].file).name


def _edited(text: str, trait: Trait, wording: Wording) -> str:
    document, present = YamlText(text), Wording.of(trait)
    path = ["traits", trait.name]
    if "traits" not in document.keys([]):
        path = ["dimensions", trait.dimension, *path]
    if wording.description != present.description:
        _ensure_key(document, path, "description")
        document.set_text(path, "description", wording.description)
    if wording.anchors != present.anchors:
        group = group_of(trait)
        _ensure_key(document, path, group)
        is_blank = document.make_mapping(path, group, [spelled(key) for key, _ in wording.anchors])
        for key, each in wording.anchors:
            if each and (is_blank or (key, each) not in present.anchors):
                document.set_text([*path, group], _anchor_key(document, [*path, group], key), each)
    return document.text


def _ensure_key(document: YamlText, path: list[str], key: str) -> None:
    """Add a key that is left out, or that comes from a merge, after the description or else at the end."""
    keys = document.keys(path)
    if key not in keys:
        document.add_key(path, key, "description" if "description" in keys else keys[-1])


def _anchor_key(document: YamlText, path: list[str], key: AnchorKey) -> str:
    """Return how the file spells an anchor's key. A new one is added beside the nearest score."""
    scores = {} if isinstance(key, str) else {float(each): each for each in document.keys(path) if each != "<<"}
    if isinstance(key, str) or not scores:
        _ensure_key(document, path, spelled(key))
    elif key not in scores:
        nearest, ascending = min(scores, key=lambda each: abs(each - key)), list(scores) == sorted(scores)
        document.add_key(path, spelled(key), scores[nearest], before=(key < nearest) == ascending)
    else:
        return scores[key]
    return spelled(key)


def diff_of(rubric: Rubric, edited: Rubric, trait: Trait) -> str:
    """Return the change to the trait's file as a unified diff."""
    name, shown = _file_name(rubric, trait), rubric.places[trait.name,].file
    old, new = (each.files[name].removesuffix("\n").split("\n") for each in (rubric, edited))
    return "".join(f"{line}\n" for line in unified_diff(old, new, shown, shown, lineterm=""))


def file_of(sourced: SourcedRubric, trait: Trait) -> Path | None:
    """Return the file that holds a trait, unless the rubric is built in or only the store has it."""
    origin = Path(sourced.origin)
    file = (origin if origin.is_dir() else origin.parent) / _file_name(sourced.rubric, trait)
    return file if sourced.origin != BUILT_IN and file.is_file() else None


def write_wording(file: Path, rubric: Rubric, edited: Rubric) -> None:
    """Change a rubric's file as `edited` has it, in the file's own encoding and line endings."""
    data, old, new = file.read_bytes(), rubric.files[file.name], edited.files[file.name]
    for encoding in _ENCODINGS:
        text = data.decode(encoding, errors="replace")
        body = text.lstrip(_MARK)
        if _LINE_END.sub("\n", body) == old:
            with written_whole(file) as draft:
                draft.write_bytes((text.removesuffix(body) + _with_line_ends_of(body, old, new)).encode(encoding))
            return
    raise TraitgraphError(
        f"{file} was edited while the tuning ran, so it was not written. Every answer is saved: run the same "
        "command again, which pays only for what the edit changed."
    )


def _with_line_ends_of(original: str, old: str, new: str) -> str:
    """Return `new` with each unchanged line as the original has it, and the original's first ending on the others."""
    first_end = _LINE_END.search(original)
    end, as_written, new_lines = first_end[0] if first_end else "\n", _LINE.findall(original), _LINE.findall(new)
    lines: list[str] = []
    for change, start, stop, new_start, new_stop in SequenceMatcher(None, _LINE.findall(old), new_lines).get_opcodes():
        changed = (line.replace("\n", end) for line in new_lines[new_start:new_stop])
        lines += as_written[start:stop] if change == "equal" else changed
    return "".join(lines)
