"""Write what a user edits: a settings file, a copy of a rubric, and skills for a coding assistant."""

import json
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from traitgraph.errors import InputError
from traitgraph.judges.registry import DEFAULT_KIND
from traitgraph.rubric.files import ATTACHED
from traitgraph.rubric.loading import load_template
from traitgraph.rubric.model import Rubric
from traitgraph.settings import FILE
from traitgraph.store.catalog import BUILT_IN, SourcedRubric
from traitgraph.workspace.judges import JudgeChoice
from traitgraph.workspace.models import models_in
from traitgraph.workspace.view import StoreView

_FOLDER = "rubric"
_SKILLS = ("deep", "traitgraph")
_SETTINGS = """\
rubric = {rubric}

# Pinned, so that a new release's defaults leave your scores current. Changing one makes the judge's scores stale.
{models}

{judge}{cloud}
# tier = "standard"   # without this line: auto, which sends hard cases to the deep model
# max_cost = 20.0     # US dollars, for each run
"""
_NO_JUDGE = '# judge = "claude"    # without this line: the judge that the store keeps, else claude'


@dataclass(frozen=True)
class Scaffold:
    """What `init` wrote."""

    settings: Path
    rubric: Path
    rubric_name: str


def init(
    root: Path, view: StoreView, judges: JudgeChoice, template: str | None = None, cloud: str | None = None
) -> Scaffold:
    """Write the settings and a rubric: a template, or the wording of the store's scores, so that none goes stale."""
    file, folder = root / FILE, root / _FOLDER
    if file.exists():
        raise InputError(f"{file} exists already, so nothing was written.")
    sourced = SourcedRubric(load_template(template), BUILT_IN) if template else view.sourced
    judge = judges.reference(view)
    needs_naming = judges.must_be_named(judge.kind)
    if not needs_naming:
        judge = judges.identity(DEFAULT_KIND, view.catalog, like=judge)
    own = Path(sourced.origin)
    if own.is_absolute() and own.exists():
        folder = own
    else:
        write_rubric(sourced.rubric, folder)
    named = folder.relative_to(root) if folder.is_relative_to(root) else folder
    settings = _SETTINGS.format(
        rubric=_quoted(named.as_posix() if named.is_absolute() else f"./{named.as_posix()}"),
        models="\n".join(f"{name} = {_quoted(value)}" for name, value in models_in(vars(judge)).items())
        + ("" if judge.temperature is None else f"\ntemperature = {judge.temperature}"),
        judge=f"judge = {_quoted(judge.kind)}" if needs_naming else _NO_JUDGE,
        cloud=f"\ncloud = {_quoted(cloud)}" if cloud else "",
    )
    file.write_text(settings, encoding="utf-8")
    return Scaffold(file, folder, sourced.rubric.name)


def write_skills(root: Path) -> list[Path]:
    """Write the skills under `.claude/skills`, and return their files. One that says something else is kept."""
    shipped = files("traitgraph") / "skills"
    texts = {root / ".claude" / "skills" / name / "SKILL.md": (shipped / f"{name}.md").read_bytes() for name in _SKILLS}
    for file, text in texts.items():
        if file.exists() and file.read_bytes().splitlines() != text.splitlines():
            raise InputError(f"{file} exists and says something else, so nothing was written. Move it away first.")
    for file, text in texts.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text)
    return list(texts)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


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
