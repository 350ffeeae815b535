"""Type aliases for ids and arrays. Docstrings give an array's shape."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# Within one data set, either all ids are integers or all are strings.
type MovieId = int | str
type UserId = int | str

type Ids = NDArray[np.int64 | np.str_]  # movie ids or user ids
type Rows = NDArray[np.integer[Any]]  # indices into the catalog
type Indices = NDArray[np.integer[Any]]  # indices into any other array, such as the users
type HalfStars = NDArray[np.integer[Any]]  # ratings from 1 to 10; 0 is missing
type Stars = NDArray[np.floating[Any]]  # ratings from 0.5 to 5
type Scores = NDArray[np.floating[Any]]  # higher is better; no fixed scale
type Floats = NDArray[np.floating[Any]]
type Integers = NDArray[np.integer[Any]]
type Mask = NDArray[np.bool_]
type Packed = NDArray[np.integer[Any]]  # several bit fields in each integer; see `packing`
type PackedLines = NDArray[np.uint8]  # newline-terminated UTF-8 strings; see `pack_lines`
