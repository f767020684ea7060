base: default-rope
graph: reply_gcn
