"""The default answer. A score is a hash of the message, its context, the trait's own wording and a salt."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b

from tests.fake_claude.rules import schema_of
from tests.fake_claude.seen import Seen

_TRAIT = re.compile(
    r"^### Trait: (\S+) \((?:(positive|negative); scale (\S+) to (\S+?)(?: in steps of (\S+))?|pass/fail|choices)\)$"
    r".*?(?=\n\n### Trait: |\n\n## Dimension: |\Z)",
    re.DOTALL | re.MULTILINE,
)
_INDICATOR = re.compile(r"^- (\S+): ", re.MULTILINE)


@dataclass(frozen=True)
class _Trait:
    wording: str
    negative: bool
    low: float
    high: float
    step: float
    indicators: tuple[str, ...]
    words: tuple[str, ...] = ()
    may_not_apply: bool = False

    def score(self, draw: int) -> float | str:
        if self.may_not_apply and draw // 7 % 3 == 0:
            return "not_applicable"
        if self.words:
            return self.words[draw % len(self.words)]
        steps = int((self.high - self.low) / self.step + 1e-9)
        return round(self.low + self.step * (draw % ((steps // 3 if self.negative else steps) + 1)), 10)


def answer(seen: Seen, salt: int, score_with: Callable[[Seen, str], object] | None) -> dict:
    known, seed = _traits(seen.system), _draw(seen.message, salt, *seen.context)
    draws = {name: _draw(seed, known[name].wording) for name in seen.traits if name in known}
    scores = []
    for name, draw in draws.items():
        chosen = score_with(seen, name) if score_with else None
        score = known[name].score(draw) if chosen is None else chosen
        scores.append({"trait": name, "explanation": f"A made-up score for {name}, from a hash.", "score": score})
    shown = sorted((name for name in draws if known[name].indicators), key=draws.get)[: 1 + seed % 3]
    indicators = [_indicator(known[name], draws[name], seen.message) for name in shown]
    parts = (schema_of(seen.body) or {}).get("properties", {})
    intent = parts.get("intent", {}).get("properties", {})
    whole = {
        "intent": {name: _filled(schema, _draw(seed, name)) for name, schema in intent.items()},
        "indicators": indicators,
        "scores": scores,
    }
    return {key: value for key, value in whole.items() if key in parts or not parts}


def report(answer: dict) -> str:
    indicators = [f'- {each["id"]}: "{each["quote"]}"' for each in answer.get("indicators", ())]
    scores = [f"- {each['trait']}: {each['score']}. {each['explanation']}" for each in answer["scores"]]
    return "\n".join(["Intent", "A made-up report.", "", "Indicators", *indicators, "", "Scores", *scores])


@lru_cache(maxsize=64)
def _traits(system: str) -> dict[str, _Trait]:
    traits = {}
    for found in _TRAIT.finditer(system):
        name, polarity, low, high, step = found.groups()
        indicators = tuple(_INDICATOR.findall(found.group().partition("\nIndicators:\n")[2]))
        choices = tuple(_INDICATOR.findall(found.group().partition("\nChoices:\n")[2]))
        words, low, high = () if polarity else choices or ("pass", "fail"), low or 0, high or 1
        step = float(step) if step else (float(high) - float(low)) / 1000
        wording = str(_draw(found.group()))
        traits[name] = _Trait(
            wording,
            polarity == "negative",
            float(low),
            float(high),
            step,
            indicators,
            words,
            "It applies only if: " in found.group(),
        )
    return traits


def _indicator(trait: _Trait, draw: int, message: str) -> dict:
    words = list(re.finditer(r"\S+", message[:400]))
    quoted = words[draw % len(words) :][:6] if words else []
    return {
        "id": trait.indicators[draw % len(trait.indicators)],
        "quote": message[quoted[0].start() : quoted[-1].end()] if quoted else message.strip()[:40],
        "confidence": (50 + draw % 50) / 100,
    }


def _filled(schema: dict, draw: int) -> object:
    if "enum" in schema:
        return schema["enum"][draw % len(schema["enum"])]
    return [] if schema.get("type") == "array" else "nothing"


def _draw(*parts: object) -> int:
    return int.from_bytes(blake2b(repr(parts).encode(), digest_size=8).digest())
