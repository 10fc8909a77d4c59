"""Queries in, results out."""

from pydantic import Field

from atomic_schemas.base import BaseIOSchema
from atomic_schemas.fields import NonBlankText, WebUrl


class SearchInputSchema(BaseIOSchema):
    """Queries to send to a search engine."""

    queries: list[NonBlankText] = Field(min_length=1, description="One or more queries, each complete in itself")


class SearchResultSchema(BaseIOSchema):
    """One page that a search found."""

    # Plain text, since one untitled page should not fail a whole search.
    title: str = Field(description="Title of the page")
    url: WebUrl = Field(description="Full http or https URL of the page")
    snippet: str | None = Field(default=None, description="A short passage from the page, if there is one")
    query: str | None = Field(default=None, description="The query that found the page, if known")


class SearchOutputSchema(BaseIOSchema):
    """The pages that a search found."""

    # No default: results that arrive under another key must fail, not look like a search that found nothing.
    results: list[SearchResultSchema] = Field(description="The pages, best match first; empty if none were found")
