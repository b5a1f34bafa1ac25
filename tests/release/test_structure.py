"""The rules of `docs/architecture.md` that import-linter cannot see."""

import ast
import re
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCES = {
    file.relative_to(ROOT).as_posix(): ast.parse(file.read_text())
    for folder in ("cli", "evaluator", "graph")
    for file in (ROOT / folder).rglob("*.py")
}
CYPHER = ROOT / "graph" / "traitgraph_graph" / "cypher"


def strings():
    """Each string in the source that is not a docstring, with its file."""
    for file, tree in SOURCES.items():
        docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
        for node in ast.walk(tree):
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings:
                yield file, node.value


def test_each_statement_is_run_by_one_module_of_the_store():
    statements = {file.relative_to(CYPHER).with_suffix("").as_posix() for file in CYPHER.rglob("*.cypher")}
    folders = "|".join({each.partition("/")[0] for each in statements})
    named = {(text, file) for file, text in strings() if re.fullmatch(rf"({folders})/\w+", text)}

    assert {text for text, _ in named} <= statements
    # The ready-made queries, the shorthands and the conditions are found by their folder.
    assert {each.partition("/")[0] for each in statements - {text for text, _ in named}} == {
        "library",
        "shorthand",
        "where",
    }
    assert all(file.startswith(("evaluator/traitgraph/store/", "graph/")) for _, file in named)
    assert max(Counter(text for text, _ in named).values()) == 1


def test_property_names_are_spelled_once_for_the_store_and_once_for_files():
    spelling = {file for file, text in strings() if re.match(r"(trait|fp|why|dim|verdict|flags|intent)_$", text)}
    assert spelling == {"evaluator/traitgraph/store/properties.py", "evaluator/traitgraph/readers/tables/layout.py"}


def test_no_name_of_a_type_means_two_things():
    names = Counter()
    for node in (node for tree in SOURCES.values() for node in tree.body):
        if isinstance(node, ast.ClassDef):
            names[node.name] += 1
        elif isinstance(node, ast.AnnAssign) and ast.unparse(node.annotation) == "TypeAlias":
            names[node.target.id] += 1
    assert (len(names) > 100, [name for name, times in names.items() if times > 1]) == (True, [])
