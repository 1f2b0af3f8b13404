"""Reading one YAML file, with numbers and words read as people mean them."""

import re
from pathlib import Path
from typing import Any

import yaml

from simstudy.core.errors import InputError

MOST_BYTES = 5_000_000
MOST_VALUES = 5_000_000
_WHOLE = re.compile(r"[-+]?\d+(_\d+)*$", re.ASCII)
_NUMBER = re.compile(r"[-+]?((\d+(_\d+)*\.?\d*|\.\d+)(e[-+]?\d+)?|\.?(inf|nan))$", re.A | re.I)
_SLIPS = {
    "\t": "YAML allows no tabs here. Use spaces.",
    ":": "a colon is out of place. Check the indents, and quote text that has one.",
}


class YesOrNo(str):
    """A bare yes, no, on or off. Its key decides whether it is a boolean or a name."""


def unquoted(text: str) -> Any:
    """Return the value of a bare word. YAML 1.1 takes 1e3 and -.5 for text, and 010 for eight."""
    if _NUMBER.match(text):
        return int(text) if _WHOLE.match(text) else float(re.sub(r"(?i)\.(?=[in])", "", text))
    return None if text == "None" else text


class _Loader(yaml.SafeLoader):
    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        tag = super().resolve(kind, value, implicit)
        if kind is not yaml.ScalarNode or not implicit[0] or tag.endswith((":null", ":merge")):
            return tag
        if tag.endswith(":bool"):
            return tag if value.lower() in ("true", "false") else "!yes_or_no"
        return "!bare"

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in seen:
                raise ValueError(f"line {key.start_mark.line + 1}: {key.value} is given twice")
            seen.add(key.value)
            key.tag = key.tag.replace("!yes_or_no", "!bare")
        return super().construct_mapping(node, deep)


_Loader.add_constructor("!bare", lambda _, node: unquoted(node.value))
_Loader.add_constructor("!yes_or_no", lambda _, node: YesOrNo(node.value))


def read_yaml(file: Path) -> dict[Any, Any]:
    try:
        if file.stat().st_size > MOST_BYTES:
            raise ValueError(f"at over {MOST_BYTES // 10**6} MB, is too large: use a data file")
        content = yaml.load(file.read_bytes(), _Loader)
        if _size(content, {}) > MOST_VALUES:
            raise ValueError(f"at over {MOST_VALUES:,} values, is too large: use fewer aliases")
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror}.") from None
    except yaml.MarkedYAMLError as error:
        raise InputError(f"{file}, {_syntax_problem(error)}") from None
    except yaml.YAMLError:
        raise InputError(f"{file} is not text in UTF-8: save it in that encoding.") from None
    except RecursionError:
        raise InputError(f"{file} has an entry that contains itself, or nests too deep.") from None
    except ValueError as error:
        raise InputError(f"{file}, {error}.") from None
    if not isinstance(content, dict | None):
        raise InputError(f"{file} should hold `key: value` lines, with a space after the colon.")
    return content or {}


def opening_comments(file: Path) -> list[str]:
    lines = file.read_text("utf-8-sig", errors="replace").splitlines()
    end = next((i for i, line in enumerate(lines) if line.strip()[:1] not in "#"), len(lines))
    return [line.strip("# \t") for line in lines[:end] if line.strip("# \t")]


def _size(value: Any, known: dict[int, int]) -> int:
    if isinstance(value, dict | list) and id(value) not in known:
        parts = value.values() if isinstance(value, dict) else value
        known[id(value)] = 1 + sum(_size(part, known) for part in parts)
    return known.get(id(value), 1)


def _syntax_problem(error: yaml.MarkedYAMLError) -> str:
    mark, start = error.problem_mark, error.context_mark
    assert mark and mark.buffer and mark.pointer is not None
    line, problem = f"line {mark.line + 1}", error.problem
    if "\xa0" in mark.buffer:
        return f"{line}: {problem}. The file has no-break spaces: retype them as plain ones."
    if start and start.line != mark.line:
        return f"{line}: {problem} ({error.context} from line {start.line + 1}). Mend it there."
    return f"{line}: {_SLIPS.get(mark.buffer[mark.pointer], f'{problem}. Mend the YAML there.')}"
