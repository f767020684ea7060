base: paper-rope
window: 1
