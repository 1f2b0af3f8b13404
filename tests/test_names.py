"""Each type has a name of its own, so that a reader can search for it and need not ask which."""

import ast
import re
from collections import defaultdict
from importlib import import_module
from pathlib import Path

import simstudy

# The modules of the standard library whose classes a Python programmer knows by their bare names.
FAMILIAR = (
    "abc argparse builtins collections collections.abc concurrent.futures contextlib csv"
    " dataclasses datetime decimal enum fractions functools inspect io logging multiprocessing"
    " numbers pathlib queue random re statistics string subprocess threading types typing"
)


def type_names(source):
    """Return the names of a module's classes and type aliases."""
    module = ast.parse(source)
    classes = {node.name for node in ast.walk(module) if isinstance(node, ast.ClassDef)}
    assigned = (
        ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target)
        for node in module.body
        if isinstance(node, ast.Assign | ast.AnnAssign)
    )
    return classes, {name for name in assigned if re.fullmatch(r"[A-Z][a-z]\w*", name)}


PACKAGE = Path(simstudy.__file__).parent
DEFINED = {file: type_names(file.read_bytes()) for file in PACKAGE.rglob("*.py")}


def test_no_class_or_alias_is_defined_twice():
    homes = defaultdict(list)
    for file, (classes, aliases) in DEFINED.items():
        for name in classes | aliases:
            homes[name].append(file.relative_to(PACKAGE).as_posix())
    assert {"Lasso", "Matrix"} <= homes.keys()
    assert {name: files for name, files in homes.items() if len(files) > 1} == {}


def test_no_class_shadows_the_standard_library():
    ours = {name for classes, _ in DEFINED.values() for name in classes}
    theirs = {name for module in FAMILIAR.split() for name in dir(import_module(module))}
    assert ours & theirs == set()
