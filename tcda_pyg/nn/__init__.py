"""Layers for any PyG project. They import only torch and PyG."""

from typing import TYPE_CHECKING

from tcda_pyg._lazy import lazy_exports

if TYPE_CHECKING:
    from tcda_pyg.nn.d_rope import DRoPE
    from tcda_pyg.nn.global_local import GlobalLocalBlock
    from tcda_pyg.nn.schedule import DAGSchedule
    from tcda_pyg.nn.tc_dag_conv import TCDAGConv
    from tcda_pyg.nn.top_k_pool import TopKPool

__all__ = ["DAGSchedule", "DRoPE", "GlobalLocalBlock", "TCDAGConv", "TopKPool"]

__getattr__ = lazy_exports(
    __name__,
    {
        "d_rope": ["DRoPE"],
        "global_local": ["GlobalLocalBlock"],
        "schedule": ["DAGSchedule"],
        "tc_dag_conv": ["TCDAGConv"],
        "top_k_pool": ["TopKPool"],
    },
)
