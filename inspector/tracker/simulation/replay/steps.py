"""One request of a script, and how it was sent."""

from math import inf

from msgspec import Struct
from msgspec.structs import replace

from inspector.tracker.cache import CacheResult, Route
from inspector.tracker.prompt import NOT_LOGGED, History, Message, Request
from inspector.tracker.simulation.replay.blocks import Block
from inspector.tracker.simulation.replay.sizes import OwnEdit
from inspector.tracker.simulation.replay.stand_ins import StandInHead

KEEPALIVE_LEAD = 30
"""A keep-alive call is made this many seconds before the cache would expire."""

# One position of a marker's lookback can be a run of calls, or a whole turn. An entry that lies further back than this
# many blocks a position is taken to be out of reach.
_BLOCKS_A_POSITION = {"block": 1, "run": 3, "message": 8}

_Markers = tuple[tuple[int, int], ...]


class Sending(Struct, frozen=True, eq=False):
    """Where and how requests are sent. All that agree in this share one."""

    route: Route
    template: Request
    """A request with no content that takes the same route."""
    markers: _Markers
    """On the messages, with their lifetimes. A place above zero counts blocks from the start, others from the end."""
    marked_from_start: int
    """The blocks up to the last marker that counts from the start."""
    reach: int
    """No other marker can find an entry further than this many blocks from the end."""
    lifetime: float
    """How long the entry at the end lasts."""
    lifetimes: frozenset[int]
    """Of all its markers, the head's too."""
    caches_to_the_end: bool
    quiet_pause: float
    """No policy acts on a pause shorter than this."""

    def marked_lengths(self, length: int) -> list[tuple[int, int]]:
        """How many blocks each marker closes in a history of that length, and its lifetime."""
        found = []
        for place, seconds in self.markers:
            end = min(place, length) if place > 0 else length + place
            if end > 0:
                found.append((end, seconds))
        return found

    def offers(self, lifetime: int | None) -> bool:
        """Whether a marker can ask for that lifetime."""
        rules = self.route.rules
        return bool(lifetime) and rules.promised and lifetime in (rules.lifetime, rules.long_lifetime)

    def is_wide(self, added: list[Block]) -> bool:
        """Whether the last marker may not reach back over these blocks, to the entry before them."""
        return bool(self.markers) and len(added) >= self.route.rules.lookback

    def continues(self, before: "Sending") -> bool:
        """Whether the two differ only in markers before the last, which an append does not need."""
        return self.route is before.route and self.lifetime == before.lifetime and before.caches_to_the_end


class Step(Struct, frozen=True, gc=False):
    """One answered request."""

    time: float | None
    pause: float
    """Since the cache was last used for this conversation."""
    sending: Sending
    head: StandInHead
    prompt: int
    added: list[Block]
    growth: int
    """The tokens of `added`."""
    appends: bool = False
    """It extends the entry that the request before it left, if that is alive and has the same head."""
    is_routine: bool = False
    """It appends, and no policy acts on its pause."""
    own_edit: OwnEdit | None = None
    warm: int = 0
    """What it read where a replay cannot work that out, as from the entries of other conversations."""
    warmed_at: float | None = None


class Sendings:
    """Those of one log, each made once."""

    def __init__(self) -> None:
        self._made: dict[tuple[object, ...], Sending] = {}

    def of(self, served: CacheResult) -> Sending:
        if served.request.markers_logged:
            start, end = served.request.head.tip.depth, served.tip.depth
            places: list[tuple[int | None, int]] = []
            for node, seconds in served.markers:
                # A marker keeps its distance from the nearer end of the history.
                place = node.depth - start if 2 * node.depth < start + end else node.depth - end
                places.append((None if node.depth <= start else place, seconds))
            key: tuple[object, ...] = (served.route, *places)
        else:
            places = [(0, served.lifetime or 0)] if served.markers else []
            key = (served.route, served.lifetime)
        sending = self._made.get(key)
        if sending is None:
            sending = self._made[key] = _sending(served, places)
        return sending


def _sending(served: CacheResult, places: list[tuple[int | None, int]]) -> Sending:
    """A marker on the head has no place."""
    rules = served.route.rules
    markers = tuple((place, seconds) for place, seconds in places if place is not None)
    if rules.kind == "marker":
        lifetime = served.lifetime or inf
        # A policy may give the markers the provider's shortest lifetime.
        shortest = min(lifetime, rules.lifetime or inf)
    else:
        lifetime = shortest = rules.usual_lifetime or rules.lifetime or inf
    return Sending(
        route=served.route,
        template=_template(served.request),
        markers=markers,
        marked_from_start=max([0, *(place for place, _ in markers)]),
        reach=rules.lookback * _BLOCKS_A_POSITION[rules.lookback_unit] - min([0, *(place for place, _ in markers)]),
        lifetime=lifetime,
        lifetimes=frozenset(seconds for _, seconds in places),
        caches_to_the_end=rules.kind != "marker" or (bool(markers) and markers[-1][0] == 0),
        quiet_pause=shortest - KEEPALIVE_LEAD,
    )


def _template(request: Request) -> Request:
    return replace(
        request,
        head=NOT_LOGGED,
        history=History().add(Message((), features=request.history.features)),
        usage=None,
        automatic_marker=None,
        first_byte=0,
        reply="",
        events=(),
    )
