"""The figures that a lesson's text may quote, by name. The text holds none of its own."""

from collections.abc import Sequence

from inspector.tracker.simulation import PolicyTable
from inspector.tracker.text import counted, duration, money, percent, tokens
from inspector.tracker.verdicts import Verdict
from inspector.tracker.whatif.outcome import Outcome


def request_figures(verdict: Verdict) -> dict[str, str]:
    served = verdict.served
    return {
        "number": str(verdict.number),
        "prompt": tokens(served.prompt, exact=False),
        "read": tokens(served.read, exact=False),
        "unread": tokens(served.prompt - served.read, exact=False),
        "lost": tokens(verdict.lost_tokens, exact=False),
        "cost": money(verdict.cost_usd),
        "lost_usd": money(verdict.lost_usd),
        "idle": counted(round((verdict.idle or 0) / 60), "minute"),
        "pause": duration(verdict.idle or 0),
        "lifetime": counted((served.lifetime or 0) // 60, "minute"),
        "long_lifetime": duration(served.route.rules.long_lifetime or 0),
        "fix": verdict.fix,
    }


def edit_figures(before: Verdict, outcome: Outcome) -> dict[str, str]:
    """Of a request and of what an edit makes of it."""
    served = outcome.verdict.served
    cheaper, dearer = sorted([before.cost_usd or 0, outcome.verdict.cost_usd or 0])
    return request_figures(outcome.verdict) | {
        "cost_before": money(before.cost_usd),
        "times": f"{dearer / cheaper:.3g}",
        "shorter": tokens(outcome.saving_tokens, exact=False),
        "longer": tokens(-outcome.saving_tokens, exact=False),
        "unchanged_but_lost": tokens(served.token_map.at(served.shared.offset) - served.read, exact=False),
        "saving": money(outcome.saving_usd),
        "pays_back": outcome.when,
    }


def conversation_figures(verdicts: Sequence[Verdict]) -> dict[str, str]:
    sent = sum(verdict.served.prompt for verdict in verdicts)
    read = sum(verdict.served.read for verdict in verdicts)
    return {
        "requests": counted(len(verdicts), "request"),
        "first": tokens(verdicts[0].served.prompt, exact=False),
        "sent": tokens(sent, exact=False),
        "computed": tokens(sent - read, exact=False),
    }


def policy_figures(table: PolicyTable) -> dict[str, str]:
    """Of a table with one policy."""
    logged, row = table.rows
    return {
        "policy": row.name,
        "cost_before": table.amount(logged.cost),
        "peak_before": tokens(logged.peak_prompt, exact=False),
        "cost": table.amount(row.cost),
        "edits": counted(row.edits, "edit"),
        "kept": percent(row.context_kept),
    }
