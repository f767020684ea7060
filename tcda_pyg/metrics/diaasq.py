"""DiaASQ's 13 exact-match scores."""

from collections.abc import Iterable
from itertools import combinations

from tcda_pyg.core.answers import Answers
from tcda_pyg.core.conversation import PAIRS, ROLES, Conversation
from tcda_pyg.core.trees import depths, tree_distance
from tcda_pyg.metrics.counts import Counts, Scores

_PAIR_NAMES = [f"{ROLES[left]}_{ROLES[right]}" for left, right in PAIRS]
# The values that a quadruple's reach, capped at 3, may take under each score.
_REACHES = {"intra": {0}, "inter": {1, 2, 3}, "cross_1": {1}, "cross_2": {2}, "cross_3plus": {3}}


def score_answers(pairs: Iterable[tuple[Conversation, Answers]]) -> Scores:
    """Score the predicted answers for each gold conversation."""
    counts = {name: Counts() for name in (*ROLES, *_PAIR_NAMES, "micro", "iden", *_REACHES)}
    for conversation, predicted in pairs:
        gold = Answers.of(conversation)
        for index in range(3):
            counts[ROLES[index]].add(gold.spans[index], predicted.spans[index])
            counts[_PAIR_NAMES[index]].add(gold.pairs[index], predicted.pairs[index])
        counts["micro"].add(gold.quadruples, predicted.quadruples)
        counts["iden"].add({q[:3] for q in gold.quadruples}, {q[:3] for q in predicted.quadruples})

        depth = depths(conversation.parents)
        reach = {}
        for quadruple in gold.quadruples | predicted.quadruples:
            posts = combinations((conversation.index[span.utterance] for span in quadruple[:3]), 2)
            distance = max(tree_distance(conversation.parents, depth, *pair) for pair in posts)
            reach[quadruple] = min(distance, 3)
        for name, allowed in _REACHES.items():
            within = {quadruple for quadruple, distance in reach.items() if distance in allowed}
            counts[name].add(gold.quadruples & within, predicted.quadruples & within)
    return {name: count.scores() for name, count in counts.items()}


def score_conversations(gold: Iterable[Conversation], predicted: Iterable[Conversation]) -> Scores:
    """Score predictions against the gold conversations, given in the same order."""
    return score_answers(zip(gold, map(Answers.of, predicted), strict=True))
