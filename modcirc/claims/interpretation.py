"""What a module is said to do, as it is stored in a vocabulary."""

from pydantic import Field

from modcirc.files.forms import Form

COMPUTED = "computed"


class Heatmap(Form):
    """A text that activates a module strongly."""

    task: str
    tokens: tuple[str, ...]
    heat: tuple[float, ...] = Field(description="At each token, from 0 to 1.")


class Interpretation(Form):
    text: str
    source: str = Field(description="`computed` for a summary of the heatmaps, or the language model that wrote it.")
    heatmaps: tuple[Heatmap, ...] = ()
