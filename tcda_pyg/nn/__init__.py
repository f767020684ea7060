"""Layers for any PyG project. They import only torch and PyG."""

from tcda_pyg.nn.d_rope import DRoPE
from tcda_pyg.nn.global_local import GlobalLocalBlock
from tcda_pyg.nn.schedule import DAGSchedule
from tcda_pyg.nn.tc_dag_conv import TCDAGConv
from tcda_pyg.nn.top_k_pool import TopKPool

__all__ = ["DAGSchedule", "DRoPE", "GlobalLocalBlock", "TCDAGConv", "TopKPool"]
