"""The two hashes from which digests and keys are made.

Every digest and key that is shown or given out is SHA-256. Where they are only compared with one another, as when a
transcript is added up, the quick hash tells the same segments apart in a fifth of the time.
"""

from collections.abc import Callable
from hashlib import sha256

from xxhash import xxh3_128_digest

Hash = Callable[[bytes], bytes]


def standard_hash(data: bytes) -> bytes:
    return sha256(data).digest()


quick_hash: Hash = xxh3_128_digest

_QUICK_BYTES = 16


def hash_that_made(digest: bytes) -> Hash:
    return quick_hash if len(digest) == _QUICK_BYTES else standard_hash
