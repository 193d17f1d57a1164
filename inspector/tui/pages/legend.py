"""What each sign and word on the screen means, by the pane that shows it."""

from inspector.tracker.views import EntryState
from inspector.tui.kit import Span
from inspector.tui.panes import BAR, ENTRY_SIGNS

Entries = list[tuple[Span, str]]

_ENTRY_MEANINGS: dict[EntryState, str] = {
    "read": "the stored prefix that this request read",
    "alive": "still stored, and shorter than the one read",
    "expired": "unused for longer than its lifetime",
    "differs": "stored, but this prompt no longer opens with all of it",
    "out of reach": "alive and matching, but no marker looks back that far",
    "missed": "should have been read, and was not",
    "other cache": "stored for another model, or under other settings",
}
LEGEND: dict[str, Entries] = {
    "Words": [
        (("key", "strong"), "a hash of a segment and all before it, so one edit gives all that follows a new key"),
        (("divergence", "strong"), "the first segment whose key differs from the previous request's"),
        (("boundary", "strong"), "the end of what the cache served: the end of a stored entry, so often earlier"),
        (("lost", "strong"), "sent before, and yet not served"),
        (("~", "strong"), "an estimate; money is at API prices"),
    ],
    "Requests": [
        (("✕", "alarm"), "a break: it lost enough to matter; the more, the louder its colour"),
        (("≈", "dim"), "a miss on the provider's side, with nothing to fix"),
        (("Δ", "text"), "an edit that lost next to nothing"),
        (("✓", "good"), "an edit that has paid back what it lost"),
        (("▲", "accent"), "the prompt grew by much"),
        (("! …", "warn"), "a failed request; one not yet answered"),
        *zip(BAR, ("tokens read from the cache", "tokens lost", "new tokens"), strict=True),
        (("│", "bad"), "breaks, on the scrollbar"),
    ],
    "Beside the sentence": [
        (("→", "good"), "the fix"),
        (("?", "warn"), "a suspect, not known to have mattered"),
        (("»", "accent"), "the provider's own diagnosis"),
        (("=", "accent"), "what an edit has cost and saved so far"),
    ],
    "Chain": [
        (("┃", "good"), "served by the cache"),
        (("= ≠", "warn"), "the same key as before; another key"),
        (("+ − Δ", "warn"), "added, deleted, changed in place"),
        (("◆", "accent"), "a marker"),
        (("▸", "accent"), "a fold"),
        (("?", "dim"), "a part that the log does not hold"),
    ],
    "Cache": [
        (("┄┄◆", "accent"), "a marker, and how far back it looks for an entry"),
        *(
            ((f"{label} {sign}", style), _ENTRY_MEANINGS[state])
            for state, (label, (sign, style)) in ENTRY_SIGNS.items()
        ),
    ],
    "Tools": [
        (("●", "warn"), "changed in that request, newest on the right"),
        (("2×", "warn"), "how often, then how many requests ago"),
        (("v3", "dim"), "in the title, after their fingerprint: the third form of the tools and system prompt"),
    ],
    "Diff": [(("[-was-]", "removed"), "removed text"), (("{+now+}", "added"), "added text")],
    "Sessions": [
        (("●", "good"), "working: the agent is between two requests"),
        (("◐", "accent"), "waiting for you"),
        (("○", "dim"), "ended, or left for over an hour"),
        (("context", "strong"), "the tokens of its latest prompt"),
        (("→ $0.62", "warn"), "the extra that the next request pays once the cache is cold"),
    ],
    "Policies": [
        (("★", "good"), "recommended: the gentlest policy that gets most of the saving"),
        (("kept", "strong"), "the prompt tokens sent, as a share of those logged; less may make the agent worse"),
        (("Δ ○", "warn"), "under the chart: the policy edits the history; the cache expires"),
    ],
    "Costs": [
        (("carried", "strong"), "the requests that sent it, each of which paid for it, read or written"),
    ],
}
