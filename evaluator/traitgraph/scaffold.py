"""Write what a user edits: a settings file, and a copy of a rubric."""

import json
from dataclasses import dataclass
from pathlib import Path

from traitgraph.errors import InputError
from traitgraph.judges.registry import DEFAULT_KIND
from traitgraph.rubric.files import ATTACHED
from traitgraph.rubric.loading import load_template
from traitgraph.rubric.model import Rubric
from traitgraph.settings import FILE
from traitgraph.store.catalog import BUILT_IN, SourcedRubric
from traitgraph.workspace.judges import JudgeChoice
from traitgraph.workspace.view import StoreView

_FOLDER = "rubric"
_SETTINGS = """\
rubric = {rubric}

# Pinned, so that a new release's defaults leave your scores current. Changing one makes Claude's scores stale.
model = {model}
deep_model = {deep_model}
effort = {effort}

# judge = "claude"    # without this line: claude when a credential is set, else the offline screen
# tier = "standard"   # without this line: auto, which sends hard cases to the deep model
# max_cost = 20.0     # US dollars, for each run
"""


@dataclass(frozen=True)
class Scaffold:
    """What `init` wrote."""

    settings: Path
    rubric: Path
    rubric_name: str


def init(root: Path, view: StoreView, judges: JudgeChoice, template: str | None = None) -> Scaffold:
    """Write the settings and a rubric: a template, or the wording of the store's scores, so that none goes stale."""
    file, folder = root / FILE, root / _FOLDER
    if file.exists():
        raise InputError(f"{file} exists already, so nothing was written.")
    sourced = SourcedRubric(load_template(template), BUILT_IN) if template else view.sourced
    judge = judges.identity(DEFAULT_KIND, view.catalog, like=judges.reference(view))
    own = Path(sourced.origin)
    if own.is_absolute() and own.exists():
        folder = own
    else:
        write_rubric(sourced.rubric, folder)
    named = folder.relative_to(root) if folder.is_relative_to(root) else folder
    values = {
        "rubric": named.as_posix() if named.is_absolute() else f"./{named.as_posix()}",
        "model": judge.model,
        "deep_model": judge.deep_model,
        "effort": judge.effort,
    }
    quoted = {name: json.dumps(value, ensure_ascii=False) for name, value in values.items()}
    file.write_text(_SETTINGS.format(**quoted), encoding="utf-8")
    return Scaffold(file, folder, sourced.rubric.name)


def write_rubric(rubric: Rubric, folder: Path) -> None:
    """Write a rubric's files into a folder that is new or empty."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists already, so nothing was written.")
    folder.mkdir(parents=True, exist_ok=True)
    documents = [name for name in rubric.files if not name.startswith(ATTACHED)]
    for name, text in rubric.files.items():
        # A shared store's file names are not trusted to stay inside the folder.
        if name in documents:
            file = folder / ("rubric.yaml" if len(documents) == 1 else Path(name).name)
        elif not (file := folder / name).resolve().is_relative_to(folder.resolve()):
            continue
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
