# A GCN on the reply edges in place of the TC-DAG, under D-RoPE.
base: paper
graph: reply_gcn
