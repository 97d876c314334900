"""Information content and Lin similarity of the terms of a hierarchy such as MeSH."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from math import log

import numpy as np


class Ontology:
    """A hierarchy with one root, given as each term's parents."""

    def __init__(self, parents: Mapping[str, Collection[str]]) -> None:
        self._parents = parents
        inner = {parent for above in parents.values() for parent in above}
        leaves = [term for term in parents if term not in inner]
        self._leaf_count = len(leaves)
        self._leaves_below = Counter(term for leaf in leaves for term in self.lineage(leaf) - {leaf})

    def lineage(self, term: str) -> set[str]:
        """The term and all its ancestors. Cycles, which MeSH has, are harmless."""
        found, pending = {term}, [term]
        while pending:
            for parent in self._parents.get(pending.pop(), ()):
                if parent not in found:
                    found.add(parent)
                    pending.append(parent)
        return found

    def information_content(self, term: str) -> float:
        """The measure of Sánchez et al. (2011): 0 at the root and largest at the leaves."""
        return -log((self._leaves_below[term] / len(self.lineage(term)) + 1) / (self._leaf_count + 1))

    def lin_similarity(self, terms: Sequence[str]) -> np.ndarray:
        """Terms x terms. A term that the hierarchy lacks is similar only to itself."""
        below = defaultdict(list)
        for position, term in enumerate(terms):
            for ancestor in self.lineage(term):
                below[ancestor].append(position)
        content = {ancestor: self.information_content(ancestor) for ancestor in below}
        shared = np.zeros((len(terms), len(terms)))
        # In rising order, so that the most informative common ancestor is written last.
        for ancestor in sorted(below, key=content.__getitem__):
            shared[np.ix_(below[ancestor], below[ancestor])] = content[ancestor]
        own = np.array([content[term] for term in terms])
        similarity = 2 * shared / np.maximum(own[:, None] + own, np.finfo(float).tiny)
        np.fill_diagonal(similarity, 1)
        return similarity
