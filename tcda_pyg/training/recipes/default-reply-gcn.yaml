base: default
graph: reply_gcn
