"""The base of every stored format, and pydantic's errors as problems with a line and a remedy."""

import re
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails, PydanticCustomError

from modcirc.errors import InputError, Problem, suggest
from modcirc.files.yaml_file import Document, plain_key

FORMAT = 1
T = TypeVar("T")
F = TypeVar("F", bound="Form")


class Word(StrEnum):
    """A closed list of words, read in any letter case and with spaces, hyphens or underscores."""

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        return next((word for word in cls if plain_key(word) == plain_key(str(value))), None)

    @classmethod
    def parse(cls, value: str, what: str, also: Sequence[str] = ()) -> Self:
        try:
            return cls(value)
        except ValueError:
            raise InputError(f"{value} is not a known {what}. {suggest(value, [*also, *cls])}") from None


def as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


Listed = Annotated[tuple[T, ...], BeforeValidator(as_list), Field(json_schema_extra={"x-or-one-item": True})]
"""A list, or a single item that stands for a list of one."""


class Form(BaseModel):
    """Keys are read in any letter case. A key with no value counts as not given."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _tidy_keys(cls, data: Any) -> Any:
        if not isinstance(data, Mapping):
            return cls.from_shorthand(data)
        return {plain_key(str(key)): value for key, value in data.items() if value is not None}

    @classmethod
    def from_shorthand(cls, value: Any) -> Any:
        """The keys that a value written without any stands for."""
        return value


class StoredForm(Form):
    format: int = Field(default=FORMAT, ge=1, description="The version of this file's format.")


def newer_format(version: object) -> str:
    return f"is in format {version}, and this modcirc reads up to format {FORMAT}. Upgrade modcirc."


def invalid(message: str) -> PydanticCustomError:
    """For validators: an error whose message already gives the cause and the remedy."""
    return PydanticCustomError("explained", "{message}", {"message": message})


def validate(form: type[F], document: Document) -> F:
    value, problems = validate_sound_keys(form, document, {})
    if problems or value is None:
        raise InputError(*problems)
    return value


def validate_sound_keys(
    form: type[F], document: Document, stand_ins: Mapping[str, Any]
) -> tuple[F | None, list[Problem]]:
    """The form without its faulty keys, so that the caller can go on to find further problems in the rest."""
    data = {plain_key(key): value for key, value in document.data.items()}
    version = str(data.get("format"))
    if re.fullmatch(r"\+?\d+(\.\d+)?", version) and float(version) > FORMAT:
        return None, [document.problem(("format",), newer_format(version))]
    try:
        return form.model_validate(data), []
    except ValidationError as failure:
        errors = failure.errors()
    problems = [document.problem(error["loc"], _explain(error, form)) for error in errors]
    faulty = {error["loc"][0] for error in errors if error["loc"]}
    sound = {key: value for key, value in data.items() if key not in faulty and value is not None}
    try:
        return form.model_validate({**stand_ins, **sound}), problems
    except ValidationError:
        return None, problems


def _explain(error: ErrorDetails, form: type[Form]) -> str:
    keys = [step for step in error["loc"] if isinstance(step, str) and not (step[:1] == "<" and step[-1] == ">")]
    key, given = keys[-1] if keys else "the file", error["input"]
    match error["type"]:
        case "explained":
            return error["msg"]
        case "missing":
            return f"{key} is missing. Add `{key}:` with its value."
        case "extra_forbidden":
            return f"{key} is not a known key. {suggest(key, _keys_at(form, keys[:-1]))}"
        case "enum":
            words = error["ctx"]["expected"].replace(" or ", ", ").replace("'", "").split(", ")
            return f"{key} cannot be {given}. {suggest(str(given), words)}"
        case "model_type" | "dict_type":
            return f"{key} must hold `key: value` pairs. See docs/formats.md for its keys."
        case "string_type":
            return f"{key} must be text. Put it in quotes."
    shown = f" is {given}, but" if isinstance(given, str) else ":"
    return f"{key}{shown} {error['msg'].replace('Input', 'it', 1)}. Correct it."


def _keys_at(form: type[Form], keys: list[str]) -> list[str]:
    for key in keys:
        if field := form.model_fields.get(key):
            form = _inner_form(field.annotation) or form
    return [field.alias or name for name, field in form.model_fields.items()]


def _inner_form(annotation: Any) -> type[Form] | None:
    if isinstance(annotation, type) and issubclass(annotation, Form):
        return annotation
    return next(filter(None, map(_inner_form, getattr(annotation, "__args__", ()))), None)


def json_schema(form: type[Form]) -> dict[str, Any]:
    """A schema for editors, which unlike modcirc read an unquoted 8.10 or 2023 as a number."""
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **_as_editors_read(form.model_json_schema())}


def _as_editors_read(schema: Any) -> Any:
    if isinstance(schema, list):
        return [_as_editors_read(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    schema = {key: _as_editors_read(value) for key, value in schema.items()}
    if schema.get("type") == "string" and "enum" not in schema:
        schema["type"] = ["string", "number"]
    if schema.pop("x-or-one-item", False):
        items = schema.pop("items")
        del schema["type"]
        schema["anyOf"] = [items, {"type": "array", "items": items}]
    if shorthand := schema.pop("x-shorthand", None):
        return {"anyOf": [shorthand, schema]}
    return schema
