# MVQPN (Li et al., 2023): utterances read apart, then three masked attentions.
base: paper-rope
graph: multi_view
reading: utterances
speaker_token: false
parser: null
