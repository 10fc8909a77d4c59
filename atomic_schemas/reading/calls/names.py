"""A tool's name, less what a chat template has put around it. Nothing else is guessed."""

import re
from collections.abc import Container

# Templates show tools as members of these, which are no program's own modules.
_TEMPLATE_NAMESPACE = re.compile(r"\A(?:functions|default_api)[.:]")
_PLAIN_NAMESPACE = re.compile(r"\A(?:functions?|tools?|default_api|api)\.")
_TOKEN = r"<[^<>\s]{1,40}>|\[[A-Z_]{1,20}\]"
_AMID_TOKENS = re.compile(
    rf"""(?:{_TOKEN}|\s|to=|call:|<function=)*+(?P<name>[\w.:/-]+?)(?::\d++)?(?:\(\)|>)?
         (?:\s*+(?:<\|(?:channel|constrain)\|>\s*+\w*+|{_TOKEN})(?:\ json)?)*+\s*+""",
    re.VERBOSE,
)
_IDENTIFIER = re.compile(r"[a-z][\w.]*+")
_LONGEST = 300


def tool_name(written: str, offered: Container[str] | None) -> str:
    """Return the name that ``written`` stands for, or else ``written`` itself.

    >>> tool_name("functions.search<|channel|>commentary", ["search"])
    'search'

    Without ``offered``, any other namespace is a part of the name.
    """
    if len(written) > _LONGEST or (offered is not None and written in offered):
        return written
    name = written.replace("\\_", "_")
    if amid_tokens := _AMID_TOKENS.fullmatch(name):
        name = _TEMPLATE_NAMESPACE.sub("", amid_tokens["name"])
    if offered is None or name in offered:
        return name
    # Llama calls its built-in tools as brave_search.call(...).
    *namespaces, member = re.split(r"[.:/]", name.removesuffix(".call"))
    could_be_another = namespaces and "_".join([*namespaces, member]) in offered
    return member if member in offered and not could_be_another else written


def is_offered(written: str, offered: Container[str] | None) -> bool:
    return offered is not None and tool_name(written, offered) in offered


def may_name_a_tool(written: object, offered: Container[str] | None) -> bool:
    """With no tools to go by, a name counts if it is spelt as a function's: ``get_tide``, but not ``Ann``."""
    if not isinstance(written, str):
        return False
    return _IDENTIFIER.fullmatch(written) is not None if offered is None else is_offered(written, offered)


def names_a_module(written: str) -> bool:
    """Say whether a name in Python could be a library's function, as ``re.search`` is."""
    return "." in _PLAIN_NAMESPACE.sub("", written).removesuffix(".call")
