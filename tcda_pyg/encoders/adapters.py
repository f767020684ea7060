"""Low-rank adapters (LoRA), which train a layer through two thin matrices beside it."""

import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners import lora
from torch import Tensor, nn
from torch.nn import functional


class Adapted(lora.Linear):
    """Adds the adapter's product as it is computed, which saves three passes over the output."""

    _rounded: Tensor
    _rounded_from: tuple[int, int, torch.dtype] | None = None

    def forward(self, x: Tensor, *_: object, **__: object) -> Tensor:
        if self.merged:
            return self.base_layer(x)
        fixed_in_training = torch.is_grad_enabled() and not self.weight.requires_grad
        if fixed_in_training and x.is_cpu and torch.is_autocast_enabled("cpu"):
            x = x.to(torch.get_autocast_dtype("cpu"))
            base = functional.linear(x, self._weight_in(x.dtype), self.bias)
        else:
            base = self.base_layer(x)
        narrow, widen = self.lora_A["default"](x), self.lora_B["default"].weight
        return torch.addmm(base.flatten(0, -2), narrow.flatten(0, -2), widen.T).view_as(base)

    def _weight_in(self, dtype: torch.dtype) -> Tensor:
        """Round the fixed weight once, where autocast would round it again in every step."""
        source = (self.weight.data_ptr(), self.weight._version, dtype)
        if self._rounded_from != source:
            self._rounded, self._rounded_from = self.weight.to(dtype), source
        return self._rounded


def add_adapters(transformer: nn.Module, layers: nn.Module, rank: int) -> None:
    """Give every linear layer in ``layers``, a part of ``transformer``, an adapter."""
    linears = {module for module in layers.modules() if isinstance(module, nn.Linear)}
    names = [name for name, module in transformer.named_modules() if module in linears]
    inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=rank, target_modules=names), transformer)
    for module in layers.modules():
        if type(module) is lora.Linear:
            module.__class__ = Adapted
