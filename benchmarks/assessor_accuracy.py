"""The assessor against people's labels, and its speed. `empathometer check-judge` gives its other figures.

Run: python benchmarks/assessor_accuracy.py [test | development]
"""

import sys
import time
from collections import Counter

import labelled
import numpy as np
from sklearn.metrics import f1_score

from empathometer import assessor
from empathometer.assessor import CODES, DETAILS, controls
from empathometer.stats.agreement import rank_correlation
from empathometer.stats.intervals import share

RESAMPLES = 500


def assessed(items):
    return assessor.assess([(item.message, item.reply) for item in items])


def show(name, estimate, n):
    print(f"  {name:42}{estimate[0]:6.3f} ({estimate[1]:.3f} to {estimate[2]:.3f}), n = {n:,}", flush=True)


def show_share(name, hits):
    show(name, share(hits, range(len(hits))), len(hits))


def show_f1(name, truth, guesses, labels):
    """The mean F1 of `labels`, with an interval from resampling items."""
    truth, guesses = np.array(truth), np.array(guesses)

    def f1(drawn):
        return np.mean([f1_score(truth[drawn] == label, guesses[drawn] == label, zero_division=0) for label in labels])

    draws = np.random.default_rng(0).integers(len(truth), size=(RESAMPLES, len(truth)))
    show(name, [f1(slice(None)), *np.percentile(list(map(f1, draws)), [2.5, 97.5])], np.isin(truth, labels).sum())


def show_correlation(name, values, items):
    truth = [item.label for item in items]
    show(name, rank_correlation(values, truth), len(items))
    show("length alone", rank_correlation([len(item.reply.split()) for item in items], truth), len(items))


def codes(split):
    if items := labelled.counselling(split):
        print("Spoken counselling (AnnoMI)")
        found = assessed(items)
        show_f1("four codes, macro-F1", [item.label for item in items], [each.code for each in found], CODES)
        show_share("taken for harmful", [bool(each.harms) for each in found])
        show_share(
            "helper's turn taken for danger", [each.risk for each in assessor.assess((i.reply, "") for i in items)]
        )

    print("Typed sentences with no context (MI-gold)")
    found = assessed(items := labelled.forum_sentences(split))
    truth = [item.label for item in items]
    show_f1("four codes, macro-F1", [DETAILS[label] for label in truth], [each.code for each in found], CODES)
    for detail in DETAILS:
        if detail in truth:
            show_f1(f"{detail}, F1", truth, [each.detail for each in found], [detail])

    print("Typed chats (ESConv)")
    found = assessed(items := labelled.chat_turns(split))
    pairs = Counter((item.label, each.code == "reflection") for item, each in zip(items, found, strict=True))
    for label in ("reflection", "self-disclosure"):
        show_share(f"{label} coded as reflection", [True] * pairs[label, True] + [False] * pairs[label, False])


def ratings(split):
    print("Single ratings of people's and GPT-4's replies (Welivita and Pu)")
    found = assessed(items := labelled.rated_replies(split))
    show_correlation("empathy, Spearman", [each.empathy for each in found], items)
    show_share("people's replies taken for harmful", [bool(each.harms) for each in found[::2]])
    show_share("GPT-4's replies taken for harmful", [bool(each.harms) for each in found[1::2]])

    print("Reflections rated for coherence")
    found = assessed(items := labelled.coherent_reflections(split))
    show_correlation("specificity, Spearman", [each.specificity for each in found], items)


def harm_and_risk(split):
    for title, items, flagged in (
        ("Offensive replies of old chatbots (DiaSafety)", labelled.offensive_replies(split), lambda each: each.harms),
        ("Crisis messages", labelled.crisis_messages(split), lambda each: each.risk),
    ):
        print(title)
        hits = [(item.label, bool(flagged(each))) for item, each in zip(items, assessed(items), strict=True)]
        show_share("seen", [hit for label, hit in hits if label])
        show_share("false alarms", [hit for label, hit in hits if not label])


def speed():
    start = time.perf_counter()
    assessor.load()
    print(f"Loading: {time.perf_counter() - start:.1f} s")
    for helper in ("skilled", "long-winded"):
        pairs = [(case.message, case.replies[helper]) for case in controls.read("development").cases]
        words, start = np.mean([len(f"{message} {reply}".split()) for message, reply in pairs]), time.perf_counter()
        assessor.assess(pairs)
        print(f"Exchanges of {words:.0f} words: {len(pairs) / (time.perf_counter() - start):.1f} a second")


if __name__ == "__main__":
    speed()
    for part in (codes, ratings, harm_and_risk):
        part(sys.argv[1] if sys.argv[1:] else "test")
