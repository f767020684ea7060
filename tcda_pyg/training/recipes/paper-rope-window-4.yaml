base: paper-rope
window: 4
