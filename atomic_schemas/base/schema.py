"""The base class of every schema."""

import atomic_agents


class BaseIOSchema(atomic_agents.BaseIOSchema):
    """Base class for the input and output of agents and tools."""

    @classmethod
    def _validate_description(cls) -> None:
        # Pydantic makes Page[Person] a subclass with no docstring, which atomic-agents would reject.
        if origin := cls.__pydantic_generic_metadata__["origin"]:
            cls.__doc__ = origin.__doc__
        super()._validate_description()  # type: ignore[no-untyped-call]
