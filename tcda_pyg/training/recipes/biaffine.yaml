# The biaffine baseline, trained like the labeler.
base: labeler
scheme: graph
