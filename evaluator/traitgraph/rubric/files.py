"""Which files make up a rubric, and their text."""

import codecs
from collections.abc import Mapping
from pathlib import Path, PurePath

from traitgraph.errors import InputError
from traitgraph.rubric.document import Node, parse_document
from traitgraph.rubric.model import Place

ROOT = "rubric"
CASES = "cases"
_SUFFIXES = (".yaml", ".yml")
# UTF-32 comes first because its little-endian mark starts with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_files(path: Path) -> tuple[dict[str, str], str]:
    """Return the texts of the rubric at `path` by file name, and the folder that holds them."""
    try:
        folder = path if path.is_dir() else path.parent
        origin = "" if folder == Path() else str(folder)
        return {file.name: _read(file) for file in _members(path)}, origin
    except FileNotFoundError as error:
        raise InputError(f"there is no rubric at {error.filename or path}.") from None
    except OSError as error:
        raise InputError(f"cannot read {error.filename or path}: {error.strerror}.") from None


class RubricFiles:
    """The texts of one rubric, by their part in it. Each is parsed only when it is asked for."""

    def __init__(self, files: Mapping[str, str], origin: str) -> None:
        self._files = files
        self._origin = origin
        self._names: dict[str, str] = {}
        for name in sorted(files):
            stem = ROOT if len(files) == 1 else PurePath(name).stem
            if stem in self._names:
                raise InputError(f"{self._shown(name)} and {self._names[stem]} have the same name. Remove one.")
            self._names[stem] = name
        if ROOT not in self._names:
            raise InputError(f"{origin or '.'} has no {ROOT}.yaml.")

    @property
    def dimensions(self) -> list[str]:
        """The names of the dimensions that have a file of their own."""
        return [stem for stem in self._names if stem not in (ROOT, CASES)]

    def root(self) -> Node:
        """Parse and return the main file: `rubric.yaml`, or the only one."""
        return self._parse(ROOT, "the rubric")

    def dimension(self, name: str) -> Node:
        """Parse and return the named dimension's file."""
        return self._parse(name, name)

    def cases(self) -> Node | None:
        """Parse and return `cases.yaml`, if there is one."""
        return self._parse(CASES, "cases") if CASES in self._names else None

    def start_of(self, stem: str) -> Place:
        """Return the first line of a file as a place, for an error about the whole of it."""
        return Place(self._shown(self._names[stem]), 1)

    def _parse(self, stem: str, called: str) -> Node:
        name = self._names[stem]
        return parse_document(self._files[name], self._shown(name), called)

    def _shown(self, name: str) -> str:
        return str(PurePath(self._origin, name))


def _members(path: Path) -> list[Path]:
    if path.is_dir():
        found = _yaml_in(path)
        if not any(file.stem == ROOT for file in found):
            raise InputError(f"{path} has no {ROOT}.yaml. Name a rubric's file, or the folder that holds its files.")
        return found
    if path.stem != ROOT or path.suffix.lower() not in _SUFFIXES:
        return [path]
    listed = parse_document(_read(path), str(path), "the rubric").entries().get("dimensions")
    if listed is not None and isinstance(listed.value, dict):
        # A whole rubric in one file may sit among YAML files that have nothing to do with it.
        return [file for file in _yaml_in(path.parent) if file.stem in (ROOT, CASES)]
    return _yaml_in(path.parent)


def _yaml_in(folder: Path) -> list[Path]:
    # Editors and macOS leave hidden companions, such as .#pathos.yaml and ._pathos.yaml.
    visible = (file for file in folder.iterdir() if not file.name.startswith("."))
    return sorted(file for file in visible if file.suffix.lower() in _SUFFIXES)


def _read(file: Path) -> str:
    data = file.read_bytes()
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), "utf-8")
    if encoding == "utf-8" and b"\0" in data[:2]:
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        # A guessed code page could change the wording, and so the scores, with no sign of it.
        place = Place(str(file), data.count(b"\n", 0, error.start) + 1)
        raise InputError(f"{place}: this is not {encoding.upper()} text. Save the file as UTF-8.") from None
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
