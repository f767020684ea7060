# Neither the TC-DAG nor D-RoPE: in essence DMIN (Huang et al., 2024).
base: paper-rope
graph: reply_gcn
