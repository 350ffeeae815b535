"""Bit layouts that store several numbers in one integer.

    packed rating     32 bits   index << 4 | half_stars
    packed neighbor   64 bits   similarity << 20 | ROW_MASK - row
    quantized key     64 bits   a packed neighbor whose similarity is rounded to 30 bits
    packed sums       64 bits   high << 32 | low

The numba loops in `kernels` cannot call these numpy functions, and use the constants directly.
"""

from typing import Any

import numpy as np

from seatmate.util.types import Floats, HalfStars, Indices, Integers, Packed, Rows

type PackedRatings = Packed
type PackedNeighbors = Packed
type QuantizedKeys = Packed
type PackedSums = Packed

# Packed ratings. The index is an item's row in CSR order, and a user's index in CSC order.
RATING_BITS = 4
RATING_MASK = (1 << RATING_BITS) - 1
RATING_SLOT_COUNT = 1 << RATING_BITS


def pack_ratings(indices: Integers, half_stars: HalfStars) -> PackedRatings:
    """Pack `half_stars` into `indices` in place, to save memory. The result sorts by index."""
    indices <<= RATING_BITS
    indices |= half_stars
    return indices


def unpack_indices(packed_ratings: PackedRatings) -> Integers:
    """Return the item or user index of each of `packed_ratings`, as int32."""
    return (packed_ratings >> RATING_BITS).view(np.int32)


def unpack_half_stars(packed_ratings: PackedRatings) -> HalfStars:
    """Return the rating of each of `packed_ratings`, as uint8."""
    return (packed_ratings & RATING_MASK).astype(np.uint8)


def unpack_ratings(packed_ratings: PackedRatings) -> tuple[Indices, HalfStars]:
    """Return the indices and ratings of `packed_ratings` as intp, numpy's fastest index type."""
    widened = packed_ratings.astype(np.intp)
    return widened >> RATING_BITS, widened & RATING_MASK


def compute_like_slots(packed_ratings: PackedRatings) -> Indices:
    """Return `2 * index + is_like`. A rating's top bit is set exactly from 8 half stars up."""
    return (packed_ratings >> (RATING_BITS - 1)).astype(np.intp)


def count_ratings_by_value(packed_ratings: PackedRatings, index_count: int) -> Integers:
    """Return each index's histogram over the ten rating values, shape (index_count, 10)."""
    counts = np.zeros(index_count * RATING_SLOT_COUNT, np.int64)
    np.add.at(counts, packed_ratings.view(np.int32), 1)
    return counts.reshape(index_count, RATING_SLOT_COUNT)[:, 1:11].astype(np.int32)


# Packed neighbors sort by similarity, then by popularity (a lower row). An empty slot is 0.
ROW_BITS, SIMILARITY_BITS = 20, 42
ROW_MASK = (1 << ROW_BITS) - 1
# The similarity field holds values up to 1, so a count is stored as `count / COUNT_UNIT`.
COUNT_BITS = 22
COUNT_UNIT = 1 << COUNT_BITS
# Keys compare similarities at this precision, so that rounding error cannot reorder equal ones.
KEY_BITS = 30
KEY_UNIT = 1 << KEY_BITS


def pack_similarity(similarity: float) -> int:
    """Return a packed neighbor with an empty row field, to be filled by `| ROW_MASK - row`.

    This function is scalar so that numba can compile it.
    """
    return int(min(similarity, 1.0) * 2.0**SIMILARITY_BITS + 0.5) << ROW_BITS


def unpack_neighbor_rows(neighbors: PackedNeighbors) -> Rows:
    """Return the catalog rows of packed `neighbors` or keys. An empty slot gives `ROW_MASK`."""
    return ROW_MASK - (neighbors & ROW_MASK)


def unpack_similarities(neighbors: PackedNeighbors) -> Floats:
    """Return the similarity of each of `neighbors`, in [0, 1]."""
    return np.asarray((neighbors >> ROW_BITS) * 2.0**-SIMILARITY_BITS)


def unpack_counts(neighbors: PackedNeighbors) -> Integers:
    """Return the counts of `neighbors` whose similarity field holds `count / COUNT_UNIT`."""
    return np.rint(unpack_similarities(neighbors) * COUNT_UNIT).astype(int)


def to_quantized_keys(neighbors: PackedNeighbors, scales: Floats | float = 1.0) -> QuantizedKeys:
    """Multiply the similarities of `neighbors` by `scales`, and round them to `KEY_BITS` bits."""
    similarities = (neighbors >> ROW_BITS) * (scales * 2.0 ** (KEY_BITS - SIMILARITY_BITS))
    return np.rint(similarities).astype(np.int64) << ROW_BITS | neighbors & ROW_MASK


def unpack_key_similarities(keys: QuantizedKeys) -> Floats:
    """Return the similarity of each of `keys`, in [0, 1]."""
    return (keys >> ROW_BITS) / KEY_UNIT


def compute_key_weights(keys: QuantizedKeys) -> Integers:
    """Return the squared similarity of each of `keys`, in fixed point where `KEY_UNIT` is 1."""
    similarities = keys >> ROW_BITS
    return similarities * similarities >> KEY_BITS


# Packed sums: one integer addition updates both accumulators.
SUM_BITS = 32
SUM_MASK = (1 << SUM_BITS) - 1


def pack_sums(low: Any, high: Any) -> Any:
    """Pack `low` and `high`, which are non-negative integers or arrays of them."""
    return low + (high << SUM_BITS)


def unpack_low_sums(packed_sums: PackedSums) -> Integers:
    """Return the low accumulator of each of `packed_sums`."""
    return packed_sums & SUM_MASK
