# The paper's plain RoPE ablation. It compares the graphs, and runs its sweeps, on this.
base: paper
positions: rope
