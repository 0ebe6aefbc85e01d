"""Word beam search in plain Python, on strings and from the definitions, to compare with the compiled one."""

import itertools
import math
import re
from collections import Counter, defaultdict


class Oracle:
    def __init__(self, mode, smoothing, corpus, chars, word_chars):
        self.mode, self.smoothing, self.chars = mode, smoothing, chars
        self.gaps = f"[^{re.escape(word_chars)}]+"
        self.sequence = list(filter(None, re.split(self.gaps, corpus)))
        self.counts, self.pairs = Counter(self.sequence), Counter(itertools.pairwise(self.sequence))

    def chance(self, word, before):
        if not before:
            return self.counts[word] / len(self.sequence)
        total = self.counts[before[-1]] + self.smoothing * len(self.counts)
        return (self.pairs[before[-1], word] + self.smoothing) / total

    def split(self, text):
        """Return the closed words, the prefix and the words that begin with it."""
        *closed, prefix = re.split(self.gaps, text)
        return list(filter(None, closed)), prefix, [word for word in self.counts if word.startswith(prefix)]

    def weight(self, text):
        """Return the text score, and 0 for a text that the dictionary forbids."""
        closed, prefix, candidates = self.split(text)
        if not candidates or any(word not in self.counts for word in closed):
            return 0
        chances = [self.chance(word, closed[:at]) for at, word in enumerate(closed)]
        if prefix and "Forecast" in self.mode:
            chances.append(min(1, sum(self.chance(word, closed) for word in candidates)))
        return math.prod(chances) ** (1 / len(chances)) if chances and self.mode != "Words" else 1

    def exhaustive(self, frames):
        """Sum every path."""
        totals, symbols = Counter(), [*self.chars, ""]
        for path in itertools.product(range(len(symbols)), repeat=len(frames)):
            text = "".join(symbols[label] for label, _ in itertools.groupby(path))
            totals[text] += math.prod(frame[label] for frame, label in zip(frames, path, strict=True))
        return self.results(totals)

    def pruned(self, frames, width):
        """Make every extension of every beam, and only then keep the best."""
        beams = {"": (1.0, 0.0)}
        for frame in frames:
            made = defaultdict(lambda: [0.0, 0.0])
            for text, (blank, char) in beams.items():
                made[text][0] += (blank + char) * frame[-1]
                for letter, chance in zip(self.chars, frame, strict=False):
                    is_repeat = text.endswith(letter)
                    made[text][1] += char * chance * is_repeat
                    made[text + letter][1] += chance * (blank if is_repeat else blank + char)
            kept = sorted(made, key=lambda text: -sum(made[text]) * self.weight(text))[:width]
            beams = {text: made[text] for text in kept if self.weight(text)}
        return self.results({text: sum(masses) for text, masses in beams.items()})

    def results(self, totals):
        """Return each possible text's best log score, after completing a last word that leaves no choice."""
        scores = {}
        for text, total in totals.items():
            if score := total * self.weight(text):
                _, prefix, candidates = self.split(text)
                text += candidates[0][len(prefix) :] if prefix and len(candidates) == 1 else ""
                scores[text] = max(math.log(score), scores.get(text, -math.inf))
        return scores
