"""What `help` shows of the public names, and the examples in every docstring."""

import doctest
import inspect
import pydoc
import re
from functools import cached_property
from importlib import import_module
from pathlib import Path

import pytest

import simstudy

ROOT = Path(__file__).resolve().parents[1]
WITH_EXAMPLES = sorted(
    ".".join(path.relative_to(ROOT).with_suffix("").parts)
    for path in ROOT.glob("simstudy/**/*.py")
    if b">>> " in path.read_bytes()
)


def members(thing):
    """The public methods and properties that simstudy gives a class, by name."""
    found = inspect.getmembers(thing) if inspect.isclass(thing) else []
    return {
        name: member
        for name, member in found
        if not name.startswith("_")
        if inspect.isfunction(member)
        or inspect.ismethod(member)
        or isinstance(member, property | cached_property)
    }


def parameters(thing):
    if not callable(thing) or (inspect.isclass(thing) and issubclass(thing, Exception)):
        return []
    return [name for name in inspect.signature(thing).parameters if name != "self"]


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_the_examples_print_what_they_show(module, here):
    failed, attempted = doctest.testmod(import_module(module), verbose=False)
    assert attempted and not failed


@pytest.mark.parametrize("name", simstudy.__all__)
def test_a_public_name_explains_each_parameter_and_has_an_example(name):
    thing = getattr(simstudy, name)
    text = inspect.cleandoc(thing.__doc__)
    section = text.partition("\nArgs:\n")[2].partition("\n\n")[0]
    explained = re.findall(r"\w+", " ".join(re.findall(r"(?m)^    ([\w*, ]+):", section)))
    assert sorted(explained) == sorted(parameters(thing))
    assert inspect.isclass(thing) or "\nReturns:\n" in text
    assert ">>> " in text.partition("\nExample:\n")[2]


@pytest.mark.parametrize("name", simstudy.__all__)
def test_a_public_method_has_a_docstring_that_names_each_parameter(name):
    for method, member in members(getattr(simstudy, name)).items():
        words = re.findall(r"\w+", inspect.getdoc(member) or "")
        assert words and set(parameters(member)) <= set(words), method


@pytest.mark.parametrize("name", simstudy.__all__)
def test_help_is_free_of_the_validators(name):
    shown = pydoc.plain(pydoc.render_doc(getattr(simstudy, name)))
    assert not re.findall(r"FieldInfo|Annotated|Validator|pydantic| at 0x", shown)
    assert max(map(len, shown.splitlines())) < 300


def test_a_signature_shows_the_options_and_their_defaults():
    assert str(inspect.signature(simstudy.Lasso)).startswith("(penalty=None, *, folds=10, grid=")


def test_the_reference_page_lists_each_public_name_once():
    page = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    first_cells = re.findall(r"(?m)^\| (`.*?) \|", page)
    assert sorted(re.findall(r"`(\w+)`", "".join(first_cells))) == sorted(simstudy.__all__)
