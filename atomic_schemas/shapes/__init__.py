"""A type, read once into a small frozen tree that every feature matches on."""

from atomic_schemas.shapes.cache import require_type as require_type, shape_of as shape_of, validator_of as validator_of
from atomic_schemas.shapes.declarations import models_in as models_in, problems_with_default as problems_with_default
from atomic_schemas.shapes.nodes import (
    CASE_CHANGES as CASE_CHANGES,
    MASKED_SECRETS as MASKED_SECRETS,
    NO_DEFAULT as NO_DEFAULT,
    Check as Check,
    Choice as Choice,
    Field as Field,
    Items as Items,
    Map as Map,
    Opaque as Opaque,
    Record as Record,
    Reference as Reference,
    Scalar as Scalar,
    Shape as Shape,
    Union as Union,
    descendants as descendants,
    members_of as members_of,
    per_shape as per_shape,
    resolve as resolve,
)
from atomic_schemas.shapes.queries import (
    Tag as Tag,
    is_container as is_container,
    is_null as is_null,
    is_scalar as is_scalar,
    is_text as is_text,
    knows_every_key as knows_every_key,
    non_null_members as non_null_members,
    only_field_shape as only_field_shape,
    ready_types as ready_types,
    sole_member as sole_member,
    tag_of as tag_of,
    tags_of as tags_of,
)
