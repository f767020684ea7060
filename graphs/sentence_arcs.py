"""A sentence's opinions as arcs."""

from tcda_pyg import Sentence
from tcda_pyg.ssa import arcs_to_opinions
from tcda_pyg.viz import draw_sentence

arcs = {(0, 4): "exp-Negative", (4, 1): "holder", (4, 3): "targ"}
arcs |= {(0, 6): "exp-Positive", (6, 3): "targ", (6, 7): "exp-Positive"}
sentence = arcs_to_opinions(Sentence("1", "We found rooms small but very clean"), arcs)
draw_sentence(sentence).figure.savefig("sentence_arcs.png", dpi=110, bbox_inches="tight")
