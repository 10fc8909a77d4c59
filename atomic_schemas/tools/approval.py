"""Which calls need a person's approval, and what an approval covers."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from pydantic import BaseModel, RootModel

from atomic_schemas.display import did_you_mean
from atomic_schemas.errors import DefinitionError
from atomic_schemas.tools.tool import Tool

type ApprovalRules = Iterable[str] | Mapping[str, bool | Callable[[Any], object]]


@dataclass(frozen=True, slots=True)
class Held:
    """The outcome of a valid call that was not run, because nobody has approved these arguments."""

    arguments: dict[str, Any]


def with_rules(tools: Mapping[str, Tool], rules: ApprovalRules) -> dict[str, Tool]:
    """Return the tools, each with its rule. Raises ``DefinitionError``: a misspelt name would guard nothing."""
    if not isinstance(rules, Iterable) or isinstance(rules, str):
        raise DefinitionError("needs_approval takes a list of tools' names, or a mapping of names to predicates")
    guarded = dict(tools)
    for name, rule in rules.items() if isinstance(rules, Mapping) else ((name, True) for name in rules):
        if not (isinstance(name, str) and name in tools):
            hint = did_you_mean(name, tools) if isinstance(name, str) else ""
            raise DefinitionError(f"needs_approval has {name!r}, which is not the name of a tool{hint}")
        guarded[name] = replace(tools[name], needs_approval=rule)
    return guarded


def hold(tool: Tool, arguments: BaseModel, approved: Mapping[str, Any] | None) -> Held | None:
    """Return None if the call may run. ``approved`` holds the arguments that a person was shown, if one agreed."""
    rule = tool.needs_approval
    if approved is None and (rule(arguments) if callable(rule) else rule) is False:
        return None
    shown = json.loads(arguments.model_dump_json(by_alias=True, exclude=_made_anew(arguments)))
    return None if approved is not None and _comparable(shown) == _comparable(approved) else Held(shown)


def _made_anew(value: Any) -> dict[Any, Any]:
    """Return the places of defaults that differ each time, such as a new UUID, which no approval could ever match."""
    if isinstance(value, list | tuple):
        value = dict(enumerate(value))
    if isinstance(value, Mapping):
        return {key: inner for key, member in value.items() if (inner := _made_anew(member))}
    if not isinstance(value, BaseModel):
        return {}
    places = _made_anew(vars(value))
    for name, field in type(value).model_fields.items():
        is_made = field.default_factory and name not in value.model_fields_set
        if is_made and field.get_default(call_default_factory=True, validated_data=vars(value)) != getattr(value, name):
            places[name] = True
    return places.get("root", {}) if isinstance(value, RootModel) else places


def _comparable(data: Any) -> Any:
    """Both sides come from one call, so the order of a list differs only for a set that another process dumped."""
    if isinstance(data, list):
        return sorted(map(_comparable, data), key=repr)
    if isinstance(data, Mapping):
        return {key: _comparable(item) for key, item in data.items()}
    return repr(data)
