"""What all settings share: no unknown keys, and errors that name the key and the fix."""

import re
from collections.abc import Callable, Collection
from difflib import get_close_matches
from typing import Annotated, Any, Self

import pydantic
from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from renewnat.errors import RenewNATError


def _plain_number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("write a number, not true or false")
    if re.fullmatch(r"[-+]?0[\d_]+", str(value)):
        raise ValueError(f"YAML reads {value} in base 8: write it without the leading 0")
    return value


def _whole_number(value: Any) -> Any:
    if re.fullmatch(r"\d{1,3}([.,' ]\d{3})+", str(value)):
        raise ValueError(f"{value} may have a mark between thousands: write the digits alone")
    if re.fullmatch(r"\d+(\.\d*)?[eE][-+]?\d+", str(value)):  # 3e5, which is text to PyYAML
        return float(value)
    return _plain_number(value)


def _plain_name(name: str) -> str:
    if not (name.isascii() and name[:1].isalnum() and name.translate(_JOINERS).isalnum()):
        raise ValueError(f"{name!r} names folders: use only letters, digits, - and _")
    return name


def _distinct(values: tuple[Any, ...]) -> tuple[Any, ...]:
    if not values or len(set(values)) < len(values):
        raise ValueError("list at least one value, and none twice")
    return values


_JOINERS = str.maketrans("", "", "-_")
_NUMBER, _WHOLE = BeforeValidator(_plain_number), BeforeValidator(_whole_number)

Count = Annotated[int, Field(ge=0), _WHOLE]
Size = Annotated[int, Field(gt=0), _WHOLE]
Seed = Annotated[int, Field(ge=0, lt=2**31), _WHOLE]
Amount = Annotated[float, Field(ge=0), _NUMBER]
Positive = Annotated[float, Field(gt=0), _NUMBER]
Share = Annotated[float, Field(ge=0, le=1), _NUMBER]
Rate = Annotated[float, Field(ge=0, lt=1), _NUMBER]
Name = Annotated[str, AfterValidator(_plain_name)]
Distinct = AfterValidator(_distinct)


def choices(wrong: str, known: Any) -> str:
    """The fix for a name that does not exist."""
    if not known:
        return "there are none, so leave it out"
    close = get_close_matches(wrong, list(known), n=1)
    return f"did you mean {close[0]!r}?" if close else f"use one of: {', '.join(known)}"


def is_unset(value: object) -> bool:
    """For `exclude_if`: a setting that few use stays out of the files of all others."""
    return not value


def one_of(known: Collection[str]) -> Callable[[str], str]:
    def check(name: str) -> str:
        if name not in known:
            raise ValueError(f"unknown {name!r}: {choices(name, known)}")
        return name

    return check


class Settings(pydantic.BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,  # a command starts sooner if it builds only the validators that it uses
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        unknown = [k for k in given if k not in cls.model_fields] if isinstance(given, dict) else []
        if unknown:
            raise ValueError(
                " ".join(
                    f"unknown key {key!r}: {choices(str(key), cls.model_fields)}" for key in unknown
                )
            )
        return given

    @field_validator("*", mode="before")
    @classmethod
    def _read_null(cls, value: Any) -> Any:
        return None if value == "null" else value  # Snakemake's --config leaves it as text

    @classmethod
    def checked(cls, given: Any, origin: object, one_line: bool = False) -> Self:
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            start = " " if one_line else "\n  "
            problems = "".join(start + _explain(problem) for problem in error.errors())
            raise RenewNATError(f"{origin} is not valid:{problems}") from None

    def but(self, **changes: Any) -> Self:
        return self.model_validate({**dict(self), **changes})


def _explain(problem: Any) -> str:
    match problem["type"]:
        case "value_error":
            fix = str(problem["ctx"]["error"])
        case "missing":
            fix = "missing: add it"
        case "string_type" | "path_type" if isinstance(problem["input"], bool | int | float):
            fix = f'should be text. If you mean "{problem["input"]}", write it in those quotes'
        case "int_parsing":
            fix = f"should be a whole number in digits, such as 300000, not {problem['input']!r}"
        case "float_parsing":
            fix = f"should be a number such as 0.5 or 5e-4, not {problem['input']!r}"
        case "bool_parsing":
            fix = f"should be true or false, not {problem['input']!r}"
        case "tuple_type":
            fix = f"should be a list in square brackets, not {problem['input']!r}"
        case "model_type" | "dict_type":
            fix = f"should hold keys and values, not {problem['input']!r}"
        case _:
            fix = f"{problem['msg'].removeprefix('Input ')}, not {problem['input']!r}"
    key = ".".join(map(str, problem["loc"]))
    return f"{key}: {fix}" if key else fix
