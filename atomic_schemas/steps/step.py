"""``Step``: making an Operative for a request, and widening its reply into a response."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from atomic_schemas.building.field_model import FieldModel
from atomic_schemas.building.model_params import ModelParams
from atomic_schemas.errors import DefinitionError
from atomic_schemas.steps.extending import extended, response_recipe, with_step_fields
from atomic_schemas.steps.operative import Operative, Request


class Step:
    """The two halves of one step: what to ask a model for, and what to make of its reply."""

    @staticmethod
    def request_operative(
        *,
        operative: Operative | None = None,
        operative_name: str | None = None,
        reason: bool = False,
        actions: bool = False,
        request_params: ModelParams | None = None,
        parameter_fields: Mapping[str, FieldInfo] | None = None,
        base_type: type[BaseModel] | None = None,
        field_models: Sequence[FieldModel | Mapping[str, Any]] | None = None,
        exclude_fields: Sequence[str] | None = None,
        new_model_name: str | None = None,
        field_descriptions: Mapping[str, str] | None = None,
        inherit_base: bool = True,
        config_dict: Mapping[str, Any] | None = None,
        doc: str | None = None,
        frozen: bool = False,
        max_retries: int | None = None,
        auto_retry_parse: bool | None = None,
        parse_kwargs: Mapping[str, Any] | None = None,
    ) -> Operative:
        """Return a new Operative. The keywords of ``ModelParams`` add to ``request_params``, if that is given.

        >>> list(Step.request_operative(reason=True, actions=True).request_type.model_fields)
        ['reason', 'action_requests', 'action_required']

        Args:
            operative: One to start from, which is left as it is. Its request type is the base, and its name and
                options are the defaults.
            reason: Adds the field ``reason``.
            actions: Adds ``action_requests`` and ``action_required``.

        Raises:
            DefinitionError: The keywords do not make a class.
        """
        keywords = extended(
            request_params,
            name=new_model_name,
            parameter_fields=parameter_fields,
            base_type=base_type,
            field_models=field_models,
            exclude_fields=exclude_fields,
            field_descriptions=field_descriptions,
            inherit_base=inherit_base,
            config_dict=config_dict,
            doc=doc,
            frozen=frozen,
        )
        if operative and keywords.setdefault("base_type", operative.request_type) is not operative.request_type:
            raise DefinitionError("Give operative or a base_type, not both: the operative's request type is the base")
        if operative_name:
            keywords.setdefault("name", operative_name)
        names = ["reason"] * reason + ["action_requests", "action_required"] * actions
        options = {
            "name": operative_name,
            "max_retries": max_retries,
            "auto_retry_parse": auto_retry_parse,
            "parse_kwargs": parse_kwargs,
        }
        inherited: dict[str, Any] = {name: getattr(operative, name) for name in options} if operative else {}
        given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
        return Operative(request_params=ModelParams(**with_step_fields(keywords, names)), **(inherited | given))

    @staticmethod
    def respond_operative(
        *,
        operative: Operative[Request],
        additional_data: Mapping[str, Any] | None = None,
        response_params: ModelParams | None = None,
        field_models: Sequence[FieldModel | Mapping[str, Any]] | None = None,
        frozen_response: bool = False,
        response_config_dict: Mapping[str, Any] | None = None,
        response_doc: str | None = None,
        exclude_fields: Sequence[str] | None = None,
    ) -> Operative[Request]:
        """Give ``operative`` a new response type, make its reply an instance of that, and return ``operative``.

        With no reply and no ``additional_data``, only the type is defined. After an error nothing has changed.

        Raises:
            DefinitionError: The keywords do not make a class.
            ParseError: ``additional_data`` has an unknown key, the whole is not valid, or the reply had been refused.
        """
        recipe = response_recipe(
            operative.request_type,
            response_params,
            field_models=field_models,
            exclude_fields=exclude_fields,
            config_dict=response_config_dict,
            doc=response_doc,
            frozen=frozen_response,
        )
        operative._respond(recipe, additional_data)
        return operative
