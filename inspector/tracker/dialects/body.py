"""A request body, split into raw pieces without decoding its text."""

from collections.abc import Callable, Sequence
from typing import Any

from msgspec import Raw, Struct
from msgspec.json import Decoder, encode

from inspector.tracker.prompt import Json, MalformedRequest, Parse, Usage

Pieces = Sequence[Raw | bytes]
# Far above any real count, and low enough for sums to stay exact as floats.
MOST_TOKENS = 10**12
_STANDARD_TIERS = ("", "auto", "default", "standard", "standard_only", "on_demand")
_ABSENT = Raw()
_split = Decoder(list[Raw]).decode


class Body(Struct, gc=False):
    """The fields of every API that bear on caching. Sampling settings and the like are passed over."""

    model: str | None = None
    modelId: str | None = None
    messages: list[Raw] | None = None
    input: list[Raw] | Json | str | None = None
    contents: list[Raw] | Json | str | None = None
    tools: list[Raw] | Json | None = None
    functions: list[Raw] | None = None
    system: Raw = _ABSENT
    instructions: Raw = _ABSENT
    systemInstruction: Raw = _ABSENT
    system_instruction: Raw = _ABSENT
    toolConfig: "ToolConfig | None" = None
    tool_config: Any = None
    config: Raw = _ABSENT
    """google-genai's arguments hold most of a body in here."""
    prompt: Raw = _ABSENT
    cache_control_injection_points: list[Json] | None = None
    cache_control: Any = None
    cache_salt: Any = None
    cachedContent: str | None = None
    cached_content: str | None = None
    prompt_cache_key: str | None = None
    prompt_cache_retention: Any = None
    prompt_cache_options: Json | None = None
    previous_response_id: str | None = None
    previous_interaction_id: str | None = None
    conversation: Any = None
    thread: Json | None = None
    metadata: Any = None
    session_id: Any = None
    anthropic_version: Any = None
    anthropic_beta: Any = None
    betas: Any = None
    extra_headers: Any = None
    schemaVersion: Any = None
    inferenceConfig: Any = None
    additionalModelRequestFields: Json | None = None
    generationConfig: Json | None = None
    generation_config: Json | None = None
    tool_choice: Any = None
    parallel_tool_calls: Any = None
    thinking: Any = None
    reasoning: Any = None
    reasoning_effort: Any = None
    output_config: Json | None = None
    outputConfig: Any = None
    output_format: Any = None
    response_format: Any = None
    text: Any = None
    verbosity: Any = None
    speed: Any = None
    service_tier: Any = None
    serviceTier: Any = None
    inference_geo: Any = None
    options: Any = None
    context_management: Any = None
    chat_template_kwargs: Any = None

    @property
    def has_prompt(self) -> bool:
        """Whether a body that is known to have been sent is a call to a model."""
        if self.messages is not None or self.contents is not None or self.input is not None:
            return True
        return self.follows is not None or bool(self.instructions) or _opening(self.prompt) == b"{"

    @property
    def is_request(self) -> bool:
        """Whether an object of unknown origin is such a call. Other records have an `input` too."""
        if self.messages is not None or self.contents is not None or self.previous_response_id is not None:
            return True
        return self.model is not None and self.has_prompt

    @property
    def follows(self) -> Any:
        """The response or conversation whose history the server puts before `input`."""
        conversation = field(self.conversation, "id") or self.conversation
        return self.previous_response_id or self.previous_interaction_id or conversation


class ToolConfig(Struct, gc=False):
    """Converse keeps its tools in here, and Gemini its tool choice."""

    tools: list[Raw] | None = None
    toolChoice: Any = None
    functionCallingConfig: Any = None


class Layout(Struct, frozen=True, gc=False):
    """A body's pieces, each with the function that parses it."""

    tools: tuple[Parse, Pieces]
    system: Sequence[tuple[Parse, Pieces]]
    messages: tuple[Parse, Pieces]
    settings: Json
    first_position: int = 0
    """Of the first message, where the array opens with system messages."""
    follows: str | None = None
    inherits_head: bool = False
    """The tools, system prompt and settings are those of the response that it follows, or else not logged."""


class Dialect(Struct, frozen=True, eq=False):
    """How to read one API."""

    recognises: Callable[[Body, str], bool]
    """Given the body and the URL's path."""
    lay_out: Callable[[Body], Layout]
    usage_key: str
    """The field that tells this API's usage from the others', since gateways mix them."""
    usage: Callable[[Json, Json], Usage | None]
    """Given the usage object and the whole response."""
    reply: Callable[[Json], list[Any] | None] = lambda response: None
    """The messages that a response adds to a history kept by the server."""
    takes_markers: bool = False
    """Its bodies are expected to carry cache markers."""


def pieces(value: Raw) -> Pieces:
    """The elements of a field that may be a list, one value or absent."""
    if not value:
        return ()
    opening = _opening(value)
    if opening == b"[":
        return _split(value)
    return () if opening == b"n" else (value,)


def _opening(value: Raw) -> bytes:
    return bytes(memoryview(value)[:1])


def listed(value: list[Raw] | Json | str | None) -> Pieces:
    """The same for a field that is already split."""
    return (encode(value),) if isinstance(value, str | dict) else value or ()


def service_tier(named: object) -> str | None:
    """One spelling for each tier, and None for the standard one."""
    if named is None:
        return None
    name = str(named).lower().removeprefix("on_demand_")
    return None if name in _STANDARD_TIERS or name.endswith("unspecified") else name


def count(holder: Any, *keys: str) -> int | None:
    """The first of these token counts that is reported."""
    if not isinstance(holder, dict):
        return None
    for key in keys:
        if (value := holder.get(key)) is not None:
            if type(value) not in (int, float) or not 0 <= value < MOST_TOKENS:
                raise MalformedRequest(f"usage field {key} is not a token count")
            return int(value)
    return None


def total(*counts: int | None) -> int | None:
    """The sum of those that are reported, or None if none is."""
    reported = [each for each in counts if each is not None]
    return sum(reported) if reported else None


def field(holder: Any, key: str) -> Any:
    return holder.get(key) if isinstance(holder, dict) else None
