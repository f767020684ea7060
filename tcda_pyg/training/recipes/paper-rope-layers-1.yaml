base: paper-rope
dag_layers: 1
