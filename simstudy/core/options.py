"""Frozen dataclasses whose fields are checked against their annotations."""

import inspect
import reprlib
from abc import ABCMeta
from collections.abc import Collection
from dataclasses import dataclass, fields
from functools import cache
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    Literal,
    Protocol,
    TypeVar,
    get_args,
    get_origin,
    get_type_hints,
)

from pydantic import BeforeValidator, Field, TypeAdapter, ValidationError
from pydantic_core import CoreSchema, PydanticCustomError, core_schema

from simstudy.core.errors import OptionError, did_you_mean

Item = TypeVar("Item", covariant=True)
if TYPE_CHECKING:

    class ListOf(Collection[Item], Protocol):
        """An option that is given as a list, a tuple or an array, and is kept as a tuple."""

        def __getitem__(self, index: Any, /) -> Any: ...

        @property
        def __hash__(self) -> Any: ...  # Any, since the tuple has one and the list has none

else:
    ListOf = tuple[Item, ...]


def _refuse_booleans(value: object) -> object:
    if bool in map(type, value if isinstance(value, list | tuple) else [value]):
        raise PydanticCustomError("number_type", "Input should be a number")
    return value


_NO_BOOLEANS = BeforeValidator(_refuse_booleans)
_Finite = Annotated[float, Field(allow_inf_nan=False)]
Number = Annotated[_Finite, _NO_BOOLEANS]
NonNegative = Annotated[Number, Field(ge=0)]
Positive = Annotated[Number, Field(gt=0)]
Share = Annotated[Number, Field(ge=0, le=1)]
Whole = Annotated[int, Field(ge=0), _NO_BOOLEANS]
Count = Annotated[Whole, Field(ge=1)]
Numbers = Annotated[ListOf[_Finite], Field(min_length=1), _NO_BOOLEANS]
NonNegatives = Annotated[ListOf[Annotated[_Finite, Field(ge=0)]], Field(min_length=1), _NO_BOOLEANS]
if TYPE_CHECKING:  # given `Numbers | Table`, mypy cannot tell which a list of lists is
    Table = ListOf[Any]
else:
    Table = Annotated[ListOf[Numbers], Field(min_length=1)]
Labels = ListOf[int] | ListOf[str]


class _PlainHelp(ABCMeta):
    """Keeps the annotations, which are written for pydantic, out of what `help` shows."""

    @property
    def __signature__(cls) -> inspect.Signature:
        _, *options = inspect.signature(cls.__init__).parameters.values()  # type: ignore[misc]
        return inspect.Signature([option.replace(annotation=option.empty) for option in options])

    def __dir__(cls) -> list[str]:
        return [name for name in super().__dir__() if not name.startswith("_")]


@dataclass(frozen=True, eq=False)
class Options(metaclass=_PlainHelp):
    """The base of every estimator, DGP and setting: its fields are its options."""

    def __post_init__(self) -> None:
        for name, hint, adapter in _validators(type(self)):
            value = getattr(self, name)
            value = value.to_numpy() if hasattr(value, "to_numpy") else value
            value = value.tolist() if hasattr(value, "tolist") else value
            try:
                object.__setattr__(self, name, adapter.validate_python(value))
            except ValidationError as error:
                raise OptionError(name, _explain(error, value, hint)) from None
        self.check()

    def check(self) -> None:
        """Raise an OptionError if the options do not go together."""

    def refuse_unused(self, reason: str, *names: str) -> None:
        """Refuse each option in `names` that was set, since for this reason it has no effect."""
        for field in fields(self):
            if field.name in names and getattr(self, field.name) != field.default:
                raise OptionError(field.name, f"has no effect {reason}: leave it out.")

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> CoreSchema:
        return core_schema.is_instance_schema(cls)


@cache
def _validators(cls: type[Options]) -> list[tuple[str, Any, TypeAdapter[Any]]]:
    hints = get_type_hints(cls, include_extras=True)
    return [(f.name, hints[f.name], _adapter(hints[f.name])) for f in fields(cls) if f.init]


@cache
def _adapter(hint: Any) -> TypeAdapter[Any]:
    return TypeAdapter(hint)


def _explain(error: ValidationError, value: object, hint: Any) -> str:
    # Of a union's complaints, those about a limit say more than those about a type.
    problems = error.errors()
    limits = [p for p in problems if p["type"].startswith(("greater", "less", "finite", "too_"))]
    entries = [p for p in limits if p["loc"] and isinstance(p["loc"][-1], int)]
    wanted = dict.fromkeys(
        p["msg"].partition(" should ")[2].split(", unable")[0].split(" after ")[0] or p["msg"]
        for p in entries or limits or problems
    )
    should = " or ".join(wanted).replace(" or be ", " or ").replace("tuple", "list")
    text = f"is {reprlib.repr(value)}, but {'each entry' if entries else 'it'} should {should}."
    guess = did_you_mean(value, _literal_words(hint)) if isinstance(value, str) else ""
    return f"{text} {guess}".strip()


def _literal_words(hint: Any) -> list[str]:
    if get_origin(hint) is Literal:
        return list(get_args(hint))
    return [word for part in get_args(hint) for word in _literal_words(part)]
