"""Answers whose citations can be checked against the texts they cite."""

from collections.abc import Mapping, Sequence
from typing import Self

from pydantic import Field, ValidationInfo, model_validator

from atomic_schemas.base import BaseIOSchema
from atomic_schemas.catalog.documents import DocumentSchema
from atomic_schemas.catalog.quotations import occurs_in
from atomic_schemas.display import excerpt, printable
from atomic_schemas.fields import NonBlankText

type Sources = Mapping[str, str] | Sequence[DocumentSchema]

# Enough to choose from, without flooding the message that goes back to the model.
_MAX_SOURCES_LISTED = 10


class CitationSchema(BaseIOSchema):
    """A passage from a source that supports an answer."""

    source: NonBlankText = Field(description="Its URL, path or name, exactly as given")
    quote: NonBlankText = Field(description="One unbroken passage, copied word for word")

    @model_validator(mode="after")
    def _check_against_sources(self, info: ValidationInfo) -> Self:
        sources = info.context.get("sources") if isinstance(info.context, Mapping) else None
        if sources is not None and (fault := _find_fault(self, _texts_by_name(sources))):
            raise ValueError(fault)
        return self


class CitedAnswerSchema(BaseIOSchema):
    """An answer to a question, with the passages that support it."""

    answer: NonBlankText = Field(description="The answer, using only the sources; say so if they do not have it")
    citations: list[CitationSchema] = Field(description="The supporting passages; empty only if there are none")
    follow_up_questions: list[str] = Field(default_factory=list, description="Questions the user might ask next")

    def unsupported_citations(self, sources: Sources) -> list[CitationSchema]:
        """Return the citations that name an unknown source, or whose quote is not in the source they name.

        ``sources`` maps names to texts, or lists documents. Validating with ``context={"sources": sources}`` refuses
        the same citations. Neither check says whether a quote bears the answer out.

        Raises:
            TypeError: if ``sources`` has neither form.
        """
        texts = _texts_by_name(sources)
        return [citation for citation in self.citations if _find_fault(citation, texts)]


def _texts_by_name(sources: object) -> dict[str, list[str]]:
    if isinstance(sources, Mapping) and all(isinstance(part, str) for item in sources.items() for part in item):
        return {name: [text] for name, text in sources.items()}
    if isinstance(sources, Sequence) and all(isinstance(item, DocumentSchema) for item in sources):
        texts: dict[str, list[str]] = {}
        for document in sources:
            # Chunks of one document share its name.
            texts.setdefault(document.source, []).append(document.content)
        return texts
    raise TypeError("sources must be a mapping of names to texts, or a sequence of DocumentSchema")


def _find_fault(citation: CitationSchema, texts: dict[str, list[str]]) -> str | None:
    if not texts:
        return "there are no sources to cite; leave the citations empty"
    if citation.source not in texts:
        return f"{excerpt(citation.source)} is not one of the sources; use one of {_list_names(list(texts))}"
    if not any(occurs_in(citation.quote, text) for text in texts[citation.source]):
        return f"the quote is not in {excerpt(citation.source)}; copy one unbroken passage from it, word for word"
    return None


def _list_names(names: list[str]) -> str:
    # In full, not as excerpts: the model has to copy one.
    listed = ", ".join(f'"{printable(name)}"' for name in names[:_MAX_SOURCES_LISTED])
    left_out = len(names) - _MAX_SOURCES_LISTED
    return f"{listed} or the {left_out} others" if left_out > 0 else listed
