"""Reading one YAML file, with numbers read as people mean them."""

import re
from pathlib import Path
from typing import Any

import yaml

from simstudy.core.errors import InputError

MOST_BYTES = 5_000_000
MOST_VALUES = 5_000_000
_WHOLE = re.compile(r"[-+]?\d+(_\d+)*$", re.ASCII)
_NUMBER = re.compile(r"[-+]?(\d+(_\d+)*\.?\d*|\.\d+)([eE][-+]?\d+)?$", re.ASCII)
_TAG = "tag:yaml.org,2002:"


def unquoted(text: str) -> Any:
    """The value of a bare word. YAML 1.1 takes 1e3 and -.5 for text, and 010 for eight."""
    if _WHOLE.match(text):
        return int(text)
    if _NUMBER.match(text) or text.lower().lstrip("+-") in ("inf", ".inf", "nan", ".nan"):
        return float(re.sub(r"\.(?=[a-zA-Z]{3})", "", text))
    return None if text == "None" else text


class _Loader(yaml.SafeLoader):
    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        tag = super().resolve(kind, value, implicit)
        bare = kind is yaml.ScalarNode and implicit[0]
        return "!bare" if bare and tag.removeprefix(_TAG) not in ("bool", "null", "merge") else tag

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f"{key.value} is given twice"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


_Loader.add_constructor("!bare", lambda _, node: unquoted(node.value))


def read_yaml(file: Path) -> dict[Any, Any]:
    try:
        if file.stat().st_size > MOST_BYTES:
            raise InputError(f"{file} is over {MOST_BYTES // 10**6} MB: put data in a data file.")
        content = yaml.load(file.read_bytes(), _Loader)
        too_large = _size(content, {}) > MOST_VALUES
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror}.") from None
    except yaml.MarkedYAMLError as error:
        raise InputError(_syntax_message(file, error)) from None
    except yaml.YAMLError:
        raise InputError(f"{file} is not text in UTF-8: save it in that encoding.") from None
    except RecursionError:
        raise InputError(f"{file} has an entry that contains itself, or nests too deep.") from None
    except ValueError as error:
        raise InputError(f"{file}: {error}") from None
    if too_large:
        raise InputError(f"{file} expands to over {MOST_VALUES:,} values: use fewer aliases.")
    if not isinstance(content, dict | None):
        raise InputError(f"{file} should hold `key: value` lines, with a space after the colon.")
    return content or {}


def opening_comments(file: Path) -> list[str]:
    lines = file.read_text("utf-8-sig", errors="replace").splitlines()
    end = next((i for i, line in enumerate(lines) if line.strip()[:1] not in "#"), len(lines))
    return [line.strip("# \t") for line in lines[:end] if line.strip("# \t")]


def _size(value: Any, known: dict[int, int]) -> int:
    if not isinstance(value, dict | list):
        return 1
    if id(value) not in known:
        parts = value.values() if isinstance(value, dict) else value
        known[id(value)] = 1 + sum(_size(part, known) for part in parts)
    return known[id(value)]


def _syntax_message(file: Path, error: yaml.MarkedYAMLError) -> str:
    problem, mark, opened = error.problem or "", error.problem_mark, error.context_mark
    place = f"{file}, line {mark.line + 1}" if mark else str(file)
    if "'\\t'" in problem:
        return f"{place}: YAML allows no tabs here. Use spaces."
    if mark and "\xa0" in (mark.buffer or ""):
        return f"{place}: {problem}. The file has no-break spaces: retype them as plain ones."
    if "mapping values" in problem:
        return f"{place}: a colon is out of place. Check the indents, and quote text that has one."
    if opened and mark and opened.line != mark.line:
        problem += f" ({error.context} from line {opened.line + 1})"
    return f"{place}: {problem}. Mend the YAML there."
