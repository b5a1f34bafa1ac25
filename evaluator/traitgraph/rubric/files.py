"""Which files make up a rubric, and their text."""

import codecs
from collections.abc import Mapping
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath

from traitgraph.errors import InputError
from traitgraph.rubric.document import Node, parse_document, refuse_cut_texts
from traitgraph.rubric.model import Place

ROOT = "rubric"
CASES = "cases"
ATTACHED = "./"
"""Starts the name, among a rubric's files, of one that a check names."""
MOST_BYTES = 1_000_000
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
        members = _members(path)
        _refuse_if_large(path, sum(file.stat().st_size for file in members))
        return {file.name: _read(file) for file in members}, origin
    except FileNotFoundError as error:
        raise InputError(f"there is no rubric at {error.filename or path}.") from None
    except OSError as error:
        raise InputError(f"cannot read {error.filename or path}: {error.strerror}.") from None


class RubricFiles:
    """The texts of one rubric, by their part in it. Each is parsed only when it is asked for."""

    def __init__(self, files: Mapping[str, str], origin: str, *, on_disk: bool = False) -> None:
        self.texts = dict(files)
        """All the files by name, with those that `attached` has read."""
        self._on_disk = on_disk
        self.origin = origin
        self._names: dict[str, str] = {}
        documents = sorted(name for name in files if not name.startswith(ATTACHED))
        for name in documents:
            stem = ROOT if len(documents) == 1 else PurePath(name).stem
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

    def attached(self, name: str, named_at: Node) -> str:
        """Return the text of a file that a check names. It becomes one of the rubric's files, which a store keeps."""
        relative, folder = PurePosixPath(name.replace("\\", "/")), Path(self.origin)
        key, file = f"{ATTACHED}{relative}", folder / relative
        # A stranger's rubric must not be able to copy any file of the user's into a store.
        outside = relative.is_absolute() or PureWindowsPath(name).drive or ".." in relative.parts
        if outside or (self._on_disk and not file.resolve().is_relative_to(folder.resolve())):
            raise named_at.error(f"{name} is outside the rubric's folder. Put the file beside the rubric.")
        if key not in self.texts:
            if not (self._on_disk and file.is_file()):
                raise named_at.error(f"there is no file {name} beside the rubric.")
            self.texts[key] = _read(file)
            _refuse_if_large(folder, sum(map(len, self.texts.values())))
        return self.texts[key]

    def start_of(self, stem: str) -> Place:
        """Return the first line of a file as a place, for an error about the whole of it."""
        return Place(self._shown(self._names[stem]), 1)

    def _parse(self, stem: str, called: str) -> Node:
        name = self._names[stem]
        document = parse_document(self.texts[name], self._shown(name), called)
        # A wording that a store has kept is never refused.
        if self._on_disk:
            refuse_cut_texts(self.texts[name], self._shown(name))
        return document

    def _shown(self, name: str) -> str:
        return str(PurePath(self.origin, name))


def _members(path: Path) -> list[Path]:
    if path.is_dir():
        found = _yaml_in(path)
        if not any(file.stem == ROOT for file in found):
            raise InputError(f"{path} has no {ROOT}.yaml. Name a rubric's file, or the folder that holds its files.")
        return found
    if path.stem != ROOT or path.suffix.lower() not in _SUFFIXES:
        return [path]
    keys = parse_document(_read(path), str(path), "the rubric").entries()
    if "traits" in keys or ("dimensions" in keys and isinstance(keys["dimensions"].value, dict)):
        # A whole rubric in one file may sit among YAML files that have nothing to do with it.
        return [file for file in _yaml_in(path.parent) if file.stem in (ROOT, CASES)]
    return _yaml_in(path.parent)


def _yaml_in(folder: Path) -> list[Path]:
    # Editors and macOS leave hidden companions, such as .#pathos.yaml and ._pathos.yaml.
    visible = (file for file in folder.iterdir() if not file.name.startswith("."))
    return sorted(file for file in visible if file.suffix.lower() in _SUFFIXES)


def _refuse_if_large(path: Path, size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(
            f"{path} holds {size:,} bytes, and a rubric may have {MOST_BYTES:,}. The judge is sent all of it."
        )


def _read(file: Path) -> str:
    _refuse_if_large(file, file.stat().st_size)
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
