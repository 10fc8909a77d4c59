"""Queries in, results out."""

from pydantic import AliasChoices, Field

from atomic_schemas.base import BaseIOSchema
from atomic_schemas.fields import NonBlankText


class SearchInputSchema(BaseIOSchema):
    """Queries to send to a search engine."""

    queries: list[NonBlankText] = Field(min_length=1, description="One or more queries, each complete in itself")


class SearchResultSchema(BaseIOSchema):
    """One page that a search found."""

    # Plain text under the names that search tools use, so that their outputs fit and no odd page fails a whole search.
    title: str = Field(validation_alias=AliasChoices("title", "name"), description="Title of the page")
    url: str = Field(description="Full URL of the page")
    # A tool that gives both has the whole page as its content.
    snippet: str | None = Field(
        default=None,
        validation_alias=AliasChoices("snippet", "description", "content"),
        description="A short passage from the page, if there is one",
    )
    query: str | None = Field(default=None, description="The query that found the page, if known")


class SearchOutputSchema(BaseIOSchema):
    """The pages that a search found."""

    # No default: results that arrive under another key must fail, not look like a search that found nothing.
    results: list[SearchResultSchema] = Field(description="The pages, best match first; empty if none were found")
