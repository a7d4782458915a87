"""The package's folders are layers. Imports inside functions and for type checking count too."""

import ast
from collections import Counter
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

ROOT = Path(__file__).parent.parent
PACKAGE = "forest_complexity"
# Each may import only from those before it.
LAYERS = [
    "_errors",
    "_release",
    "_files",
    "_model",
    "_kernels",
    "_runtime",
    "_proofs",
    "instances",
    "_input",
    "heuristics",
    "_exact",
    "_lower_bounds",
    "_engine",
    "dependency",
    "bounds",
    "_compare",
    "plot",
    "_cli",
    "__init__",
    "__main__",
]


def name_of(path):
    parts = path.relative_to(ROOT).with_suffix("").parts
    return ".".join([PACKAGE, *(parts[1:] if parts[0] == "solver" else parts)])


FILES = {
    name_of(path): path
    for top in ("solver", "heuristics", "instances")
    for path in (ROOT / top).rglob("*.py")
}


def imports(module):
    """The files that a file imports, each with the name that it takes from it."""
    for node in ast.walk(ast.parse(FILES[module].read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
            wanted = [(origin, alias.name) for alias in node.names]
        else:
            wanted = (
                [(alias.name, "") for alias in node.names] if isinstance(node, ast.Import) else []
            )
        for origin, name in wanted:
            options = [
                f"{origin}.{name}",
                f"{origin}.{name}.__init__",
                origin,
                f"{origin}.__init__",
            ]
            if origin.partition(".")[0] == PACKAGE:
                yield next(option for option in options if option in FILES), name


LINKS = [(module, *link) for module in FILES for link in imports(module)]


def layer(module):
    return module.split(".")[1]


def require_no_cycle(pairs):
    order = TopologicalSorter()
    for user, used in pairs:
        if user != used:
            order.add(user, used)
    order.prepare()  # raises CycleError, which names the cycle


def test_a_layer_imports_only_from_those_before_it():
    assert {layer(module) for module in FILES} == set(LAYERS)
    assert [(a, b) for a, b, _ in LINKS if LAYERS.index(layer(a)) < LAYERS.index(layer(b))] == []


def test_no_cycle_among_files():
    assert len(LINKS) > len(FILES)
    require_no_cycle((a, b) for a, b, _ in LINKS)


def test_no_cycle_among_the_folders_of_a_layer():
    """A layer's own files both serve and use its folders, so they are left out."""
    inner = [(FILES[a].parent, FILES[b].parent) for a, b, _ in LINKS if layer(a) == layer(b)]
    assert inner
    require_no_cycle((a, b) for a, b in inner if a.parent == b.parent)


def test_no_layer_uses_the_private_names_of_another():
    def private(module, name):
        parts = [*module.split(".")[2:], name if name != layer(module) else ""]
        return any(part.startswith("_") and not part.startswith("__") for part in parts)

    assert [(a, b, name) for a, b, name in LINKS if layer(a) != layer(b) and private(b, name)] == []


def test_the_checker_imports_no_method():
    reached = [f"{PACKAGE}._engine.check"]
    for module in reached:
        reached += {b for a, b, _ in LINKS if a == module} - set(reached)
    # It builds a graph from its name, which needs the one-file checker's formulas but no table.
    names = [
        "instances.catalogue",
        "instances.families",
        "instances._generators",
        "_proofs.referee",
    ]
    rest = set(reached[1:]) - {f"{PACKAGE}.{name}" for name in names}
    assert set(map(layer, rest)) <= {*LAYERS[:4], "_input"}


def test_only_the_planner_asks_whether_there_is_a_time_limit():
    def asks(path):
        nodes = ast.walk(ast.parse(path.read_text("utf-8")))
        return any(isinstance(node, ast.Attribute) and node.attr == "timed" for node in nodes)

    askers = {name.removeprefix(f"{PACKAGE}.") for name, path in FILES.items() if asks(path)}
    assert askers == {"_runtime.budget", "_engine.schedule", "_engine.portfolios"}


def test_folders_stay_small():
    sizes = Counter(path.parent for path in FILES.values())
    assert sizes[ROOT / "solver"] <= 6
    assert [folder for folder, size in sizes.items() if size > 18] == []


def test_every_folder_is_a_package():
    folders = {module.rpartition(".")[0] for module in FILES}
    assert [folder for folder in folders if f"{folder}.__init__" not in FILES] == []
