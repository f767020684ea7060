# One tagger for the openly licensed corpora. DMASTE has six times the words of the other two.
base: tagger
data: multibooked-ca
corpora:
  - {data: multibooked-eu}
  - {data: dmaste, weight: 0.4}
valid: [multibooked-ca, multibooked-eu, dmaste]
epochs: 7
