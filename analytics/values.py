"""The base of every stored or shared value, and the array types that statistics use."""

from hashlib import sha256
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

Floats = NDArray[np.float64]
Counts = NDArray[np.int64]
Mask = NDArray[np.bool_]


class Value(BaseModel):
    """Immutable, validated, and stored as JSON."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def changed(self, **changes: Any) -> Self:
        """A validated copy with some fields replaced."""
        return self.model_validate({**dict(self), **changes})

    def fingerprint(self) -> str:
        return sha256(self.model_dump_json().encode()).hexdigest()[:20]
