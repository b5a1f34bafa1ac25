"""The shared templates, styles and scripts, and how a page that needs no network takes them in."""

import re
from base64 import b64encode
from collections.abc import Iterator
from hashlib import sha256
from importlib.resources import files

from jinja2 import ChoiceLoader, Environment, PackageLoader, PrefixLoader, StrictUndefined, Template
from markupsafe import Markup

# Control characters, and those that would make a message read in another order than the judge saw.
_UNSAFE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def templates_of(package: str) -> Environment:
    """Return a package's templates, which escape all that they are given. The shared ones are under `web/`."""
    loader = ChoiceLoader([PackageLoader(package), PrefixLoader({"web": PackageLoader(__package__)})])
    return Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)


def asset(*names: str, package: str = __package__) -> str:
    """Return some style sheets or scripts of a package, joined."""
    return "\n".join((files(package) / "templates" / name).read_text(encoding="utf-8") for name in names)


def self_contained(template: Template, *, style: str, script: str, **values: object) -> Iterator[str]:
    """Yield the HTML of a page that holds its own `style` and `script`, and a `policy` that allows nothing else."""
    # Only these two may apply or run, and nothing may be fetched, even if some text did get past the escaping.
    policy = (
        f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; base-uri 'none'; form-action 'none'"
    )
    parts = template.generate(style=Markup(style), script=Markup(script), policy=Markup(policy), **values)
    return (_UNSAFE.sub(lambda found: ascii(found.group())[1:-1], part) for part in parts)


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
