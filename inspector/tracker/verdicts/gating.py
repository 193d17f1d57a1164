"""Which edits and causes fail `inspector check`: those that the author of the requests can fix."""

from inspector.tracker.cache import NEGLIGIBLE, NEGLIGIBLE_AUTOMATIC, CacheResult
from inspector.tracker.edits import Edit

GATED_EDITS = ("delete", "insert", "rewrite", "move", "system", "tools")
GATED_CAUSES = ("unmarked", "settings", "lookback", "unshared")


def is_gated(edit: Edit, previous: CacheResult, lost: int) -> bool:
    """`lost` is what the request's edits lost after their place. Test prompts are small, so most edits need none."""
    if edit.kind not in GATED_EDITS:
        return False
    if lost > NEGLIGIBLE_AUTOMATIC:
        return True
    head = previous.request.head.tip.depth
    last_marker = previous.markers[-1][0].depth if previous.markers else previous.tip.depth
    if edit.kind in ("tools", "system", "insert") and edit.previous_depth <= head <= last_marker:
        # Also a block that is added at the very end of the head displaces every message.
        return True
    # The last message may be meant to change, and so may what follows the last marker.
    is_settled = edit.previous_depth < previous.tip.before_last_message().depth
    return is_settled and (edit.previous_depth < last_marker or lost > NEGLIGIBLE)
