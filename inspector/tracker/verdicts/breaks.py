"""Work out what a request lost, and whether that is a break."""

from inspector.tracker.cache import NEGLIGIBLE, NEGLIGIBLE_AUTOMATIC, CacheResult, lost_beyond, sent_before, size_of
from inspector.tracker.conversations import Conversation, Openings
from inspector.tracker.prompt import DigestMemo
from inspector.tracker.verdicts.cause_words import explain_cause
from inspector.tracker.verdicts.causes import cause_of, is_healthy
from inspector.tracker.verdicts.changes import Changes
from inspector.tracker.verdicts.edit_words import explain_edit
from inspector.tracker.verdicts.evidence import Evidence, divergence_of
from inspector.tracker.verdicts.first_requests import sharing_break, side_call_break
from inspector.tracker.verdicts.suspects import Suspects
from inspector.tracker.verdicts.verdict import Break

# A loss after an edit is an estimate, so a tenth more than predicted is still the edit's.
_ESTIMATE_ERROR = 0.1


class BreakFinder:
    """Judges the losses of one log."""

    def __init__(self, memo: DigestMemo) -> None:
        self._memo = memo
        self._openings = Openings(memo)
        self._suspects = Suspects()

    def of_first(self, conversation: Conversation, served: CacheResult) -> Break | None:
        if conversation.side_call_of is not None:
            return side_call_break(served, conversation, self._memo)
        missed = self._openings.compare(conversation, served)
        return sharing_break(served, missed) if missed else None

    def of_later(
        self,
        conversation: Conversation,
        served: CacheResult,
        previous: CacheResult,
        changes: Changes,
        idle: float | None,
        interrupted: bool,
    ) -> tuple[int, Break | None]:
        """The tokens lost, which a healthy request has too, and the break if it is one."""
        lost = previous.prompt - served.read
        if not changes.edits and served.read and 0 <= lost <= NEGLIGIBLE:
            # Nearly every request ends here.
            lost = min(lost, served.prompt - served.read)
        else:
            if changes.new is None:
                spans = [(0, min(size_of(previous), size_of(served)))]
            else:
                spans = sent_before(served, changes.edits, changes.new, self._memo)
            lost = lost_beyond(served.read, spans)
            divergence = divergence_of(served, changes.edits, spans)
            compacted = changes.kind == "compaction"
            evidence = Evidence(
                served=served,
                previous=previous,
                conversation=conversation,
                edits=changes.edits,
                compacted=compacted,
                spans=spans,
                lost=lost,
                divergence=divergence,
                displaced=lost_beyond(max(served.read, divergence), spans),
                idle=idle,
                # Before a compaction, that call is the summariser.
                interrupted=interrupted and not compacted,
            )
            if not is_healthy(evidence):
                return lost, self._break(evidence, changes)
        usage = served.request.usage
        if usage is not None and usage.read and not changes.edits:
            self._suspects.note_hit(served, previous, idle, interrupted)
        return lost, None

    def note_idle(self, seconds: float) -> None:
        """A hit came after such a pause. It differed from the request before in nothing but its messages."""
        self._suspects.note_idle(seconds)

    def _break(self, evidence: Evidence, changes: Changes) -> Break | None:
        cause, trigger = cause_of(evidence)
        if cause is None:
            return None
        served, conversation, lost = evidence.served, evidence.conversation, evidence.lost
        suspects = () if trigger else self._suspects.of(evidence, cause)
        unexplained = before_edit = 0
        if cause == "edit" and changes.change is not None:
            explanation = explain_edit(changes.edits[0], changes.change, served, evidence.compacted)
            beyond = lost - evidence.predicted_loss
            unexplained = beyond if beyond > max(NEGLIGIBLE_AUTOMATIC, lost * _ESTIMATE_ERROR) else 0
            before_edit = lost - evidence.displaced - unexplained
        else:
            explanation = explain_cause(cause, evidence, trigger, suspects)
        occurrence = conversation.findings.get(explanation.id, 0) + 1
        if served.request.answered:
            conversation.findings[explanation.id] = occurrence
        return Break(
            cause=cause,
            explanation=explanation,
            lost_tokens=lost,
            suspects=suspects,
            occurrence=occurrence,
            unexplained_tokens=unexplained,
            tokens_before_edit=before_edit,
            charged_to=conversation.side_call_of.id if conversation.side_call_of else None,
            trigger=trigger.name if trigger else None,
        )
