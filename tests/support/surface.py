"""The public names, signatures and flags. Run it to print those of the installed release."""

import argparse
import inspect
import json

import forest_complexity as fc
from forest_complexity._cli.parser import build_parser


def parameters(function):
    found = inspect.signature(function).parameters.values()
    return [[p.name, p.kind.name, None if p.default is p.empty else repr(p.default)] for p in found]


def names():
    """Each public name, with its parameters if it can be called."""
    found = {}
    for module in (fc, fc.bounds, fc.dependency, fc.instances, fc.plot):
        for name in module.__all__:
            item, path = getattr(module, name), f"{module.__name__}.{name}"
            is_error = inspect.isclass(item) and issubclass(item, Exception)
            found[path] = parameters(item) if callable(item) and not is_error else []
            if inspect.isclass(item):
                for member in {*dir(item), *getattr(item, "__dataclass_fields__", ())}:
                    if not member.startswith("_"):
                        method = getattr(item, member, None)
                        is_method = inspect.isfunction(method)
                        found[f"{path}.{member}"] = parameters(method) if is_method else []
    return dict(sorted(found.items()))


def flags():
    """Each command's flags and positional arguments."""
    commands = next(a for a in build_parser()._actions if isinstance(a, argparse._SubParsersAction))
    return {
        name: [
            flag for action in parser._actions for flag in action.option_strings or [action.dest]
        ]
        for name, parser in commands.choices.items()
    }


if __name__ == "__main__":
    rows = [f"{json.dumps(key)}: {json.dumps(x)}" for key, x in (names() | flags()).items()]
    print("{\n" + ",\n".join(rows) + "\n}")
