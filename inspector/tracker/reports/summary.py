"""What is known of one conversation, and of many together. It is small enough to store."""

from collections.abc import Sequence

from msgspec import Struct, field
from msgspec.structs import replace

from inspector.tracker.prompt import Activity, Segment
from inspector.tracker.reports.findings import Finding, Occurrence, merged, weight
from inspector.tracker.reports.totals import Totals
from inspector.tracker.simulation import Advice, LedgerEntry, Outlook, by_kind, ranked

# Every time zone's midnight falls on a quarter hour, so stored periods add up to local days wherever they are read.
PERIOD_SECONDS = 900


class Period(Struct, frozen=True, gc=False, array_like=True):
    """A conversation's requests to one model within a quarter of an hour."""

    start: float | None
    """None for requests without a time."""
    model: str
    totals: Totals


class Latest(Struct, frozen=True, gc=False, array_like=True):
    """Where a conversation stands after its latest request."""

    prompt: int = 0
    expires_at: float | None = None
    """None where nothing is cached or no lifetime is promised."""
    at_risk_usd: float | None = None
    """The extra that the next request pays if the cache expires first."""
    outlook: Outlook | None = None
    pending: bool = False

    @property
    def resume_usd(self) -> float | None:
        """What the whole prompt costs once the cache has expired."""
        return self.outlook.resume_usd if self.outlook else None


class Summary(Struct):
    """One conversation."""

    conversation: str
    parent: str | None = None
    """The conversation whose subagent or side call this is."""
    agent: str = ""
    project: str = ""
    title: Segment | None = None
    model: str = ""
    rules_assumed: bool = False
    first_time: float | None = None
    last_time: float | None = None
    totals: Totals = field(default_factory=Totals)
    periods: list[Period] = []
    latest: Latest = Latest()
    activity: Activity | None = None
    """As the agent's last record shows it. Whoever reads the log fills it in."""
    findings: list[Finding] = []
    edits: list[LedgerEntry] = []
    """Its deletes, prunes and compactions, by kind."""
    advice: list[Advice] = []
    """Every change that was tried, also those that would have cost more. `overview` keeps the useful ones."""

    @property
    def worst(self) -> Occurrence | None:
        """The costliest break that there is something to do about."""
        return max((finding.worst for finding in self.findings if not finding.is_quiet), key=weight, default=None)

    def without_text(self) -> "Summary":
        """Fit to be stored: the title can still be fetched from its log."""
        return replace(self, title=self.title and self.title.without_text())


class Overview(Struct, frozen=True):
    """Conversations added up."""

    conversations: int
    totals: Totals
    findings: list[Finding]
    """Costliest first."""
    quiet_findings: list[Finding]
    """Losses with nothing to fix: the provider's own, and edits that have paid back."""
    edits: list[LedgerEntry]
    advice: list[Advice]
    """Best first."""


def overview(summaries: Sequence[Summary]) -> Overview:
    findings = merged(finding for summary in summaries for finding in summary.findings)
    totals = Totals.sum(summary.totals for summary in summaries)
    return Overview(
        conversations=len(summaries),
        totals=totals,
        findings=[finding for finding in findings if not finding.is_quiet],
        quiet_findings=[finding for finding in findings if finding.is_quiet],
        edits=by_kind(entry for summary in summaries for entry in summary.edits),
        advice=ranked((each for summary in summaries for each in summary.advice), totals.priced_usd),
    )
