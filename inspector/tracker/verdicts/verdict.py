"""What one request did to the cache."""

from typing import NamedTuple

from msgspec import Struct

from inspector.tracker.cache import NEGLIGIBLE, CacheResult, boundary_of
from inspector.tracker.conversations import PATTERN
from inspector.tracker.edits import Change, ChangeRecord, Edit, EditKind, HeadState, ToolReport
from inspector.tracker.prompt import Node, Place, Request, Segment
from inspector.tracker.text import tokens
from inspector.tracker.triggers import Suspect
from inspector.tracker.verdicts.causes import Cause
from inspector.tracker.verdicts.changes import Growth, growth_of
from inspector.tracker.verdicts.edit_words import explain_edit, why_no_further
from inspector.tracker.verdicts.explanation import Explanation
from inspector.tracker.verdicts.gating import GATED_CAUSES, is_gated

# These hold for a whole conversation, so they are shown where they first occur.
_STANDING_CAUSES = ("unmarked", "too_short")
# A smaller gap between the boundary and the edit can be the error of estimated sizes.
_PUZZLING_TOKENS = 40
_UNSEEN_EDITS = {"append": "Only appended", "retry": "The same request again"}


class Break(Struct, frozen=True):
    """A loss that matters."""

    cause: Cause
    explanation: Explanation
    lost_tokens: int
    suspects: tuple[Suspect, ...] = ()
    occurrence: int = 1
    """How often this conversation has had the same finding."""
    unexplained_tokens: int = 0
    """What was lost beyond the loss that an edit predicts."""
    tokens_before_edit: int = 0
    """What an edit lost ahead of its own place, because the cache could not resume there."""
    charged_to: str | None = None
    """The conversation whose side call this is."""
    trigger: str | None = None
    """The name of the rule from which the cause is known."""
    at: Place | None = None
    change: Change | None = None
    """Where, and how, a first request differs from the conversation that it could have shared with."""
    run: int = 0
    """How many conversations running have differed there."""


class Bar(NamedTuple):
    """A prompt's tokens, in three parts."""

    read: int
    lost: int
    new: int


class Verdict(Struct, frozen=True, eq=False):
    """One request, judged: how it differs from the one before, what it read, what it lost and why."""

    served: CacheResult
    previous: CacheResult | None
    conversation: str
    parent: str | None
    """The conversation whose subagent or side call this is."""
    summarises: bool
    """It asks for a summary of its parent."""
    number: int
    """Within its conversation, from 1. A replacement keeps the number."""
    edit: EditKind
    edits: tuple[Edit, ...]
    change: Change | None
    """What the earliest edit changed, or how a first request differs from one that it could have shared with."""
    lost_tokens: int
    idle: float | None
    """Seconds since the previous request started."""
    loss: Break | None
    head: HeadState

    def __repr__(self) -> str:
        return f"Verdict(#{self.number} {self.edit}: {self.summary})"

    @property
    def request(self) -> Request:
        return self.served.request

    @property
    def tools(self) -> ToolReport:
        return self.head.tools

    @property
    def system(self) -> ChangeRecord | None:
        return self.head.system

    @property
    def head_version(self) -> int:
        """Rises each time the conversation's tools or system prompt change."""
        return self.head.version

    @property
    def key(self) -> str:
        return self.served.tip.key.hex()

    @property
    def at(self) -> Place | None:
        if self.edits:
            return next((edit.at for edit in self.edits if edit.kind == self.edit), self.edits[0].at)
        return self.loss.at if self.loss else None

    @property
    def reported(self) -> bool:
        """Whether the boundary and the loss rest on usage, and not on the prediction."""
        usage = self.served.request.usage
        return usage is not None and usage.read is not None

    @property
    def predicted_read(self) -> int:
        return self.served.predicted

    @property
    def boundary_node(self) -> Node | None:
        """The last segment that the cache served whole."""
        return None if self.served.request.failed else boundary_of(self.served)

    @property
    def boundary(self) -> Place | None:
        node = self.boundary_node
        return node.place if node is not None and node.depth else None

    @property
    def cause(self) -> Cause | None:
        return self.loss.cause if self.loss else None

    @property
    def trigger(self) -> str | None:
        return self.loss.trigger if self.loss else None

    @property
    def fingerprint(self) -> str | None:
        """The last key of the tools and the system prompt, in hex. None if the log holds neither."""
        return self.head.fingerprint

    @property
    def counts_as_break(self) -> bool:
        """What a request with no answer lost is only a prediction, which totals leave out."""
        return self.is_break and self.request.answered

    @property
    def compared(self) -> bool:
        """Whether it is evidence of how the cache fares: it continues a request, or repeats another's prefix."""
        is_related = self.previous is not None or self.served.predicted > 0 or self.loss is not None
        return is_related and self.served.request.answered

    @property
    def is_guessed(self) -> bool:
        """Whether it went to a model of no known family and has no cache counts, so that there may be no cache."""
        return not self.reported and self.served.route.rules.family == "other"

    @property
    def missed_by_chance(self) -> bool:
        """Whether a first request read nothing of a prefix that was just sent, too seldom for that to be a break."""
        served = self.served
        return self.previous is None and self.loss is None and served.read <= NEGLIGIBLE < served.predicted

    @property
    def is_healthy(self) -> bool:
        """Whether it shows the cache at work."""
        return self.compared and self.loss is None and not self.is_guessed and not self.missed_by_chance

    @property
    def gated_edits(self) -> list[Edit]:
        """Its edits that fail `check`. A compaction passes, with whatever changed along with it."""
        if self.previous is None or not self.edits or self.edit == "compaction" or not self.request.answered:
            return []
        lost = self.lost_tokens - self.loss.tokens_before_edit if self.loss and self.cause == "edit" else 0
        return [edit for edit in self.edits if is_gated(edit, self.previous, lost)]

    @property
    def gated_cause(self) -> Cause | None:
        """The cause of its break, if that fails `check`."""
        loss = self.loss
        if loss is not None and loss.explanation.id == "model:cache key":
            # One change may be a new session. More are a key that is made anew for each request.
            return "settings" if loss.occurrence > 1 else None
        if loss is None or loss.cause not in GATED_CAUSES or not self.counts_as_break:
            return None
        return None if loss.cause == "unshared" and loss.run < PATTERN else loss.cause

    @property
    def fails_check(self) -> bool:
        return bool(self.gated_cause or self.gated_edits)

    @property
    def growth(self) -> Growth | None:
        """None unless the prompt grew by enough to point out."""
        return None if self.previous is None or self.request.failed else growth_of(self.served, self.previous)

    @property
    def suspects(self) -> tuple[str, ...]:
        return tuple(suspect.words for suspect in self.loss.suspects) if self.loss else ()

    @property
    def is_break(self) -> bool:
        """Whether it is shown and counted as one."""
        return self.loss is not None and (self.loss.occurrence == 1 or self.loss.cause not in _STANDING_CAUSES)

    @property
    def is_edit(self) -> bool:
        return self.edit not in ("first", "retry", "append")

    @property
    def bar(self) -> Bar:
        """What a healthy request lost, such as the rounding of an automatic cache, counts as new."""
        read = self.served.read
        lost = self.lost_tokens if self.loss else 0
        return Bar(read, lost, max(self.served.prompt - read - lost, 0))

    @property
    def lost_exactly(self) -> bool:
        usages = self.request.usage, self.previous and self.previous.request.usage
        return self.reported and not self.edits and all(usage and not usage.summed for usage in usages)

    @property
    def cost_usd(self) -> float | None:
        return None if self.served.request.failed else self.served.cost

    @property
    def output_usd(self) -> float | None:
        return None if self.served.request.failed else self.served.output_cost

    @property
    def lost_usd(self) -> float | None:
        served = self.served
        rates = served.route.prices.rates(served.request.time, served.prompt)
        return None if rates is None else rates.extra(self.lost_tokens, served.write, served.long_write)

    @property
    def lost_seconds(self) -> float | None:
        """Of prefill, where a local server reports its timings."""
        usage = self.served.request.usage
        computed = self.served.prompt - self.served.read
        if usage is None or usage.prefill_seconds is None:
            return None
        return usage.prefill_seconds * self.lost_tokens / computed if computed else 0.0

    @property
    def expires_at(self) -> float | None:
        return self.served.expires_at

    @property
    def at_risk_usd(self) -> float | None:
        return self.served.at_risk_usd

    @property
    def new_prompt(self) -> Segment | None:
        """The user's prompt, if this request is the first to carry it."""
        tip = self.served.tip
        before = self.previous.tip if self.previous else None
        if tip.prompt is None or before is None or before.prompt is None:
            return tip.prompt
        is_repeated = tip.turn > before.turn and not self.edits
        return tip.prompt if is_repeated or tip.prompt.digest != before.prompt.digest else None

    @property
    def why(self) -> str:
        """The cause in a word or two, for a table."""
        request = self.request
        if request.pending:
            return "sent"
        if request.failed:
            return f"HTTP {request.status}" if (request.status or 0) >= 400 else "error"
        return self.loss.explanation.brief if self.loss and self.is_break else ""

    @property
    def why_larger(self) -> str:
        """Why an edit lost tokens that stand before it. Empty if it lost next to none of those."""
        before_edit = self.loss.tokens_before_edit if self.loss else 0
        if before_edit < _PUZZLING_TOKENS or not (reason := why_no_further(self.served, self.boundary, before_edit)):
            return ""
        return f"{tokens(before_edit, exact=False)} of the lost tokens come before the edit: {reason}."

    @property
    def explanation(self) -> Explanation | None:
        """Of the break, or else of an edit that lost nothing."""
        if self.loss is not None:
            return self.loss.explanation
        return explain_edit(self.edits[0], self.change, self.served, self.edit == "compaction") if self.change else None

    @property
    def fix(self) -> str:
        return self.loss.explanation.fix if self.loss else ""

    @property
    def summary(self) -> str:
        """One plain sentence, with no prompt text but the names of tools."""
        served, is_reported = self.served, self.reported
        if served.request.failed:
            return f"The request failed ({self.why}), and wrote nothing to the cache."
        if self.loss is not None and self.lost_tokens:
            lost = tokens(self.lost_tokens, self.lost_exactly)
            tense = "were" if is_reported else "would be"
            again = "computed" if served.route.rules.kind == "local" else "paid for"
            times = f" (it has happened {self.loss.occurrence} times)" if self.loss.occurrence > 1 else ""
            return f"{self.loss.explanation.what}; {lost} tokens {tense} {again} again{times}."
        read = tokens(served.read, is_reported or not served.read)
        prompt = tokens(served.prompt, served.request.usage is not None)
        where = "were read from the cache" if is_reported else "should be in the cache"
        if self.is_guessed:
            where += ", if this model has one"
        return f"{self._what_without_a_loss()}; {read} of {prompt} tokens {where}."

    def _what_without_a_loss(self) -> str:
        if (explanation := self.explanation) is not None:
            return f"{explanation.what}, at next to no loss"
        if self.summarises:
            return "A side call that asks for a summary"
        if self.edit != "first":
            return _UNSEEN_EDITS.get(self.edit, "The log records an edit")
        first_message = self.served.tip.up_to(self.request.head.tip.depth + 1).segment
        return "Its earlier history is not logged" if first_message.kind == "unlogged" else "The first request"
