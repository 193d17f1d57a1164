"""Calls that an agent makes beside a conversation, such as to summarise it."""

from inspector.logs.agents.common.segments import title_segment
from inspector.tracker.prompt import NOT_LOGGED, DigestMemo, History, Request, Source, Thread, Usage, unlogged


def side_thread(memo: DigestMemo, main: Thread, name: str, title: str | None) -> Thread:
    """The thread of a subagent or side call. `name` sets it apart from the others under `main`."""
    return Thread(
        id=f"{main.id} {name}",
        agent=main.agent,
        project=main.project,
        title=title_segment(memo, title),
        parent=main.id,
        version=main.version,
    )


def side_call(
    memo: DigestMemo,
    main: Thread,
    name: str,
    *,
    purpose: str,
    model: str,
    usage: Usage,
    time: float | None,
    source: Source,
    provider: str = "",
    response_id: str | None = None,
) -> Request:
    """A call of which only the usage is logged. Calls with one `name` form one conversation, titled `purpose`."""
    return Request(
        head=NOT_LOGGED,
        history=History().add(unlogged(memo, "user", name)),
        model=model,
        time=time,
        usage=usage,
        id=response_id,
        source=source,
        thread=side_thread(memo, main, name, purpose),
        markers_logged=False,
        provider=provider,
    )
