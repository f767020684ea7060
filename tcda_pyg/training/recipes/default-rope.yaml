base: default
positions: rope
