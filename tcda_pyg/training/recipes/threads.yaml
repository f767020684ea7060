# The model in which each opinion chooses its target and aspect, judged by the lenient score.
base: default
scheme: choices
extra_candidates: 14
