base: paper-rope
window: 2
