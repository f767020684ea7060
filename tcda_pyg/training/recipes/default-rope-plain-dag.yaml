base: default-rope
graph: plain_dag
