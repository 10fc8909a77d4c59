"""Answers whose citations can be checked against the texts they cite."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, Self

from pydantic import Field, ValidationInfo, model_validator

from atomic_schemas.base import BaseIOSchema
from atomic_schemas.catalog.documents import DocumentSchema
from atomic_schemas.display import excerpt, first_few, printable
from atomic_schemas.fields import NonBlankText
from atomic_schemas.sources.checking import is_quoted, nearest_passage, quoted
from atomic_schemas.sources.scope import SourceText, read_sources, sources_in_use, sources_to_cite

type Sources = Mapping[str, str] | Sequence[DocumentSchema]


class CitationSchema(BaseIOSchema):
    """A passage from a source that supports an answer."""

    source: NonBlankText = Field(description="Its URL, path or name, exactly as given")
    quote: NonBlankText = Field(description="One unbroken passage, copied word for word")

    @model_validator(mode="after")
    def _check_against_sources(self, info: ValidationInfo) -> Self:
        if isinstance(info.context, Mapping):
            _require_names(info.context.get("sources"))
        sources = sources_to_cite(info.context)
        if sources is not None and (fault := _find_fault(self, sources)):
            raise ValueError(fault)
        return self


class CitedAnswerSchema(BaseIOSchema):
    """An answer to a question, with the passages that support it."""

    citations: list[CitationSchema] = Field(description="The supporting passages; at least one if there are sources")
    answer: NonBlankText = Field(description="The answer, using only the sources; say so if they do not have it")
    follow_up_questions: list[str] = Field(default_factory=list, description="Questions the user might ask next")

    allows_no_citations: ClassVar[bool] = False
    """Set it in a subclass to accept an answer that cites none of the sources in use."""

    @model_validator(mode="after")
    def _check_is_cited(self, info: ValidationInfo) -> Self:
        if not (self.citations or self.allows_no_citations) and sources_in_use(info.context):
            raise ValueError("cite at least one passage; if the sources lack the answer, say so and cite the nearest")
        return self

    def unsupported_citations(self, sources: Sources) -> list[CitationSchema]:
        """Return the citations that name an unknown source, or whose quote is not in the source they name.

        ``sources`` maps names to texts, or lists documents. Validating inside ``using_sources(sources)``, or with
        ``context={"sources": sources}``, refuses the same citations. Neither check says whether a quote bears the
        answer out.

        Raises:
            TypeError: if ``sources`` has neither form.
        """
        _require_names(sources)
        texts = read_sources(sources)
        return [citation for citation in self.citations if _find_fault(citation, texts)]


def _require_names(sources: object) -> None:
    if isinstance(sources, str):
        raise TypeError("sources must be a mapping of names to texts, or a sequence of DocumentSchema, to be cited")


def _find_fault(citation: CitationSchema, sources: Sequence[SourceText]) -> str | None:
    if not sources:
        return "there are no sources to cite; leave the citations empty"
    # A text that using_sources was given alone has no name to get wrong.
    cited = [source for source in sources if source.name == citation.source or (len(sources) == 1 and not source.name)]
    if not cited:
        # In full, not as excerpts: the model has to copy one.
        names = list(dict.fromkeys(f'"{printable(source.name)}"' for source in sources))
        return f"{excerpt(citation.source)} is not one of the sources; use one of {first_few(names)}"
    if any(is_quoted(citation.quote, source) for source in cited):
        return None
    fault = f"the quote is not in {excerpt(citation.source)}; copy one unbroken passage from it, word for word"
    passage = nearest_passage(citation.quote, cited)
    return f"{fault}; the nearest is {quoted(passage)}" if passage else fault
