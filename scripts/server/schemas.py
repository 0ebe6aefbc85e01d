"""What the API takes and returns. The descriptions here are its documentation."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from glyphwise.latex.formats import FORMATS
from glyphwise.latex.parsing import MAX_CHARACTERS
from glyphwise.reading.results import MAX_TOP_K

if TYPE_CHECKING:
    Format = str
else:
    Format = Literal[FORMATS]

Inline = Annotated[bool, Field(description="Convert for running text, not for a paragraph of its own.")]
Converted = Annotated[str | None, Field(description="The formula in this format, if `format` names it.")]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class ReadOptions(_Strict):
    top_k: int = Field(1, ge=1, le=MAX_TOP_K, description="Readings to return: the best, and `alternatives`.")
    doubts: bool = Field(False, description="Name the doubtful tokens.")
    format: Format = Field("latex", description="Add the formula in this format, under the format's name.")
    inline: Inline = False
    page: int | None = Field(None, ge=1, description="A PDF's page, from 1. A PDF of one page needs none.")
    box: str | None = Field(
        None,
        description="A part of that page as `left,top,right,bottom`, in points from its top left corner.",
    )


class Formula(_Strict):
    latex: str = Field(max_length=MAX_CHARACTERS, description="A formula, with or without dollar signs.")


class Conversion(Formula):
    format: Format = Field(description="The format to write.")
    inline: Inline = False


class Candidate(BaseModel):
    latex: str = Field(description="The formula. It is empty for a blank picture.")
    score: float = Field(description="The probability that the whole formula is right.")
    markdown: Converted = None
    mathml: Converted = None
    typst: Converted = None


class Doubt(BaseModel):
    token: str = Field(description="The characters of `latex` from `start` up to `end`.")
    start: int = Field(description="The index of its first character.")
    end: int = Field(description="The index after its last character.")
    score: float = Field(description="The probability that it is right.")


class Reading(Candidate):
    truncated: bool | None = Field(None, description="Present and true if the reading was cut short.")
    equation_numbers: list[str] | None = Field(None, description="Those that were left out of `latex`.")
    alternatives: list[Candidate] | None = Field(None, description="The runners-up, if `top_k` is over 1.")
    doubts: list[Doubt] | None = Field(None, description="The doubtful tokens, if `doubts` is set.")


class Text(BaseModel):
    text: str = Field(description="The formula in the format that was asked for.")


class Preview(BaseModel):
    mathml: str = Field(
        description="A `math` element with no links or styles, to show with /static/theme.css."
    )


class StatedLimits(BaseModel):
    upload_bytes: int = Field(description="The largest body that /api/read takes.")
    upload_seconds: int = Field(description="The time in which a body must arrive.")
    queue: int = Field(description="How many pictures may be arriving, waiting or being read at once.")
    latex_characters: int = Field(description="The longest LaTeX that is converted.")


class Health(BaseModel):
    status: Literal["ok"] = Field(description="The model is loaded.")
    version: str = Field(description="The version of glyphwise.")
    threads: int = Field(description="How many pictures are read at once.")
    formats: list[Format] = Field(description="The values that `format` may have.")
    limits: StatedLimits = Field(description="The limits in force.")


class Failure(BaseModel):
    error: str = Field(description="The cause, in words.")
