"""A task or a corpus as it is written in a YAML file."""

from typing import Annotated, Any, Self

from pydantic import ConfigDict, Discriminator, Field, Tag, model_validator

from modcirc.conventions import MAX_ROWS
from modcirc.files.forms import Form, Listed, StoredForm, Word, invalid
from modcirc.tasks.task import Metric


class Join(Word):
    SPACE = "space"
    NONE = "none"


class Numbers(Form):
    """All numbers of so many digits, with leading zeros, that lie above one bound and up to another."""

    digits: int = Field(ge=1, le=3)
    above: str | None = None
    up_to: str | None = None


Answers = Annotated[
    Annotated[Listed[str], Tag("<texts>")] | Annotated[Numbers, Tag("<numbers>")],
    Discriminator(lambda value: "<numbers>" if isinstance(value, dict | Numbers) else "<texts>"),
]


class PositionForm(Form):
    """The last token of a slot in the clean prompt, or a token near it."""

    model_config = ConfigDict(json_schema_extra={"x-shorthand": {"type": "string"}})

    slot: str
    occurrence: int = Field(default=1, ge=1)
    offset: int = 0

    @classmethod
    def from_shorthand(cls, value: Any) -> Any:
        return {"slot": value}


class Template(Form):
    """Texts with {slots}. What a template leaves out comes from the task's key of the same name."""

    clean: str | None = Field(default=None, description="By default {clean}, a dataset's column of that name.")
    corrupted: str | None = None
    correct: Answers | None = None
    incorrect: Answers | None = None
    group: str | None = None


class Dataset(Form):
    """A table, whose columns fill the slots."""

    model_config = ConfigDict(json_schema_extra={"x-shorthand": {"type": "string"}})

    file: str | None = Field(default=None, description="CSV, TSV or JSON Lines, relative to the task's file.")
    hub: str | None = Field(default=None, description="A Hugging Face dataset id.")
    config: str | None = None
    split: str = "train"
    revision: str | None = None

    @classmethod
    def from_shorthand(cls, value: Any) -> Any:
        return {"file": value}

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.file is None) == (self.hub is None):
            raise invalid("a dataset has one source. Give either `file` or `hub`.")
        return self


class Splits(Form):
    """How many pairs to draw. No clean prompt is in both splits."""

    evaluation: int = Field(default=128, ge=1, le=MAX_ROWS)
    discovery: int = Field(default=0, ge=0, le=MAX_ROWS)
    column: str | None = Field(default=None, description="In place of those: a column of evaluation and discovery.")


class TaskForm(Template, StoredForm):
    """Prompt pairs from templates or a dataset; or, with `text`, a corpus."""

    model_config = ConfigDict(title="modcirc task")

    title: str | None = None
    source: str | None = Field(default=None, description="Where the task or its data comes from.")
    family: str | None = Field(default=None, description="Such as syntax. A task that has one is in the benchmark.")
    metric: Metric = Metric.LOGIT_DIFFERENCE
    join: Join = Field(default=Join.SPACE, description="With none, answers never get a leading space.")
    bos: bool = Field(default=True, description="Whether prompts start with the beginning-of-text token.")
    templates: Listed[Template] = Field(default=(), description="Used in turn.")
    words: dict[str, Listed[str]] = Field(
        default={}, description="Lists for slots: {name1} and {name2} are different names."
    )
    dataset: Dataset | None = None
    positions: dict[str, PositionForm] = Field(
        default={}, description="Named positions. END, the last token, always exists."
    )
    pairs: Splits | None = Field(default=None, description="Without it, a dataset is used whole.")
    seed: int = 0
    text: str | None = Field(default=None, description="Makes this a corpus: the text of each row, such as {text}.")
    max_tokens: int | None = Field(default=None, ge=3, description="For a corpus: where each text is cut.")
