from typing import NamedTuple

import torch
from torch import Tensor


class Padding(NamedTuple):
    """Moves rows between a packed tensor and a padded one.

    PyG's ``to_dense_batch`` does the same, but waits on the device for the sizes at every call.
    """

    rows: Tensor  # [groups, longest]; padding repeats row 0
    mask: Tensor  # [groups, longest]
    places: Tensor  # each row's place in the flattened padded tensor

    @classmethod
    def of(cls, group: Tensor) -> "Padding":
        """Plan for rows that are sorted by ``group``."""
        sizes = group.bincount()
        mask = torch.arange(int(sizes.max())) < sizes[:, None]
        rows = torch.zeros_like(mask, dtype=torch.long).masked_scatter(
            mask, torch.arange(len(group))
        )
        return cls(rows, mask, mask.flatten().nonzero().flatten())

    def pad(self, packed: Tensor) -> Tensor:
        return packed.index_select(0, self.rows.flatten()).unflatten(0, self.rows.shape)

    def pack(self, padded: Tensor) -> Tensor:
        return padded.flatten(0, 1).index_select(0, self.places)
