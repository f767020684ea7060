# The window walks all earlier utterances, whatever their thread.
base: paper-rope
graph: plain_dag
