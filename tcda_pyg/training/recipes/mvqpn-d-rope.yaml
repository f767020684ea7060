base: mvqpn
positions: d_rope
