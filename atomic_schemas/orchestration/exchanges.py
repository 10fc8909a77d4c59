"""One message and all that followed it, as plain data. This is the format of a store's records, so it is for good."""

import json
import secrets
from copy import deepcopy
from typing import Any, Literal, Self

from pydantic import BaseModel, Field

from atomic_schemas.orchestration.errors import StoreError
from atomic_schemas.tools import ActionRequestModel

FORMAT = 1
"""A change that an earlier release would misread needs the next number."""


class Attachment(BaseModel):
    """A picture or a PDF, at a web address or in a data URL."""

    type: Literal["image", "pdf"]
    url: str


class Message(BaseModel):
    """What a user sent. ``unreadable`` names what came with it that no model can be shown."""

    content: Any
    author: str | None = None
    attachments: list[Attachment] = []
    unreadable: list[str] = []


class CallOutcome(BaseModel):
    """What the model is told of a call's end. If that was cut, ``value`` is the start of a text of ``full_length``."""

    kind: Literal["output", "error"]
    value: Any
    full_length: int | None = None
    attachments: list[Attachment] = []


class CallRecord(BaseModel):
    """A call that is pending, has ended, or has neither mark: then it was started, and may have taken effect.

    Attributes:
        id: Ours, since a model's ids repeat, and an old approval must never match a new call.
        given_id: The model's own, if it gave one.
        pending: While it waits for approval, the validated arguments.
        spelled: Until it has ended, the arguments as the model wrote them. A call that has both these and
            an outcome is queued: it has not run, but will if the pending call before it succeeds.
    """

    id: str
    function: str
    arguments: dict[str, Any] = {}
    given_id: str | None = None
    pending: Any = None
    spelled: str | None = None
    outcome: CallOutcome | None = None

    def end(self, outcome: CallOutcome) -> None:
        self.outcome, self.pending, self.spelled = outcome, None, None

    @property
    def is_queued(self) -> bool:
        return self.outcome is not None and self.spelled is not None

    def as_request(self) -> ActionRequestModel:
        arguments = deepcopy(self.arguments if self.pending is None else self.pending)
        # Not validated, since a call that could not be read may have no name.
        return ActionRequestModel.model_construct(function=self.function, arguments=arguments, id=self.id)


class Exchange(BaseModel):
    """A user's message, the calls of each step, and the answer.

    Attributes:
        message: None where a conversation was seeded with words that answer nothing.
        has_earlier: Whether the conversation had begun before, though a store may since have let that go.
        lookback: How many earlier exchanges fitted beside this one, once the provider has refused more.
    """

    id: str = Field(default_factory=lambda: secrets.token_hex(12))
    message: Message | None = None
    steps: list[list[CallRecord]] = []
    is_answered: bool = False
    answer: Any = None
    has_earlier: bool = False
    lookback: int | None = None

    @property
    def calls(self) -> list[CallRecord]:
        return [call for step in self.steps for call in step]

    @property
    def pending(self) -> list[CallRecord]:
        return [call for call in self.calls if call.pending is not None]

    def new_call_id(self) -> str:
        return f"{self.id}-{secrets.token_hex(4)}"

    def to_record(self) -> str:
        # The standard library escapes half of a surrogate pair, which Pydantic refuses to write.
        return json.dumps({"format": FORMAT, **self.model_dump(exclude_defaults=True)}, separators=(",", ":"))

    @classmethod
    def from_record(cls, record: str) -> Self:
        """Raises ``StoreError``."""
        try:
            data = json.loads(record)
            require_format(data["format"], "A stored exchange")
            return cls.model_validate(data)
        except (ValueError, KeyError, TypeError) as error:
            raise StoreError("A stored exchange is damaged. Forget its conversation to start afresh") from error


def exchange_of(call_id: str) -> str:
    """Return the id of the exchange in which a call was made."""
    return call_id.partition("-")[0]


def require_format(version: int, subject: str) -> None:
    if version > FORMAT:
        raise StoreError(
            f"{subject} is of format version {version}, and this release reads up to version {FORMAT}. "
            "Upgrade atomic-schemas"
        )
