"""What PyG's explainers need of a layer that passes its messages one level at a time."""

from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import torch
from torch import Tensor
from torch.utils.hooks import RemovableHandle
from torch_geometric.nn import MessagePassing, SimpleConv
from torch_geometric.nn.module_dict import ModuleDict
from torch_geometric.typing import EdgeType, OptTensor


class LevelPassing(MessagePassing):
    """A layer that calls ``propagate`` once a level, with the ``edge_id`` of that level's edges.

    PyG's explainers expect one call for the whole graph, and one layer for each edge type.
    """

    def __init__(self) -> None:
        super().__init__(aggr="sum", node_dim=0)
        self._attention_hooks: OrderedDict[int, Callable[..., Any]] = OrderedDict()
        self._stand_ins = _StandIns()

    def explain_message(self, inputs: Tensor, edge_id: Tensor) -> Tensor:
        # The mask covers the whole graph, and this call only one level of it.
        if self._edge_mask is None:
            raise ValueError("there is no edge mask to explain with")
        mask = self._edge_mask[edge_id]
        return inputs * (mask.sigmoid() if self._apply_sigmoid else mask).unsqueeze(-1)

    def register_message_forward_hook(self, hook: Callable[..., Any]) -> RemovableHandle:
        # AttentionExplainer would take each level for a layer, so it is told at the end instead.
        if not getattr(hook, "__qualname__", "").startswith("AttentionExplainer."):
            return super().register_message_forward_hook(hook)
        handle = RemovableHandle(self._attention_hooks)
        self._attention_hooks[handle.id] = hook
        return handle

    def _report_attention(self, alpha: Tensor) -> None:
        for hook in self._attention_hooks.values():
            hook(self, ({"alpha": alpha},), None)

    def _report_hetero_attention(self, alpha_dict: Mapping[EdgeType, Tensor]) -> None:
        # On HeteroData, AttentionExplainer names each layer, and reads its edge type from that.
        if (name := getattr(self, "_name", None)) is not None:
            for edge_type, alpha in alpha_dict.items():
                self._name = "__".join(edge_type)
                self._report_attention(alpha)
            self._name = name

    def _hetero_mask(self, edge_counts: Iterable[tuple[EdgeType, int]], x: Tensor) -> OptTensor:
        """Join the masks that an explainer has set on these edge types, if it has set any."""
        if self.explain is False or not self._stand_ins:
            return None
        masks = []
        for edge_type, count in edge_counts:
            stand_in, ones = self._stand_ins[edge_type], x.new_ones(count, 1)
            masks.append(stand_in.explain_message(ones, None) if stand_in.explain else ones)
        return torch.cat(masks).squeeze(-1)


class _StandIns(ModuleDict):
    """Offers a layer for any edge type, as explainers put such masks only in a ``ModuleDict``."""

    def __contains__(self, edge_type: EdgeType) -> bool:
        return True

    def __getitem__(self, edge_type: EdgeType) -> MessagePassing:
        return self._modules.setdefault(self.to_internal_key(edge_type), SimpleConv())

    def named_modules(self, *args: Any, **kwargs: Any) -> Iterator[Any]:
        # Once its mask is cleared a stand-in goes, or the next explainer would count it as a layer.
        for key in [key for key, layer in self._modules.items() if not layer.explain]:
            del self._modules[key]
        return super().named_modules(*args, **kwargs)
