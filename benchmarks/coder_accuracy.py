"""How well the coder agrees with experts on transcripts it never saw, how it does on typed text, and how fast it is.

Run: python benchmarks/coder_accuracy.py
"""

import time
import tomllib
from collections import Counter, defaultdict
from itertools import combinations
from pathlib import Path

import numpy as np
from rich.console import Console
from scipy import stats
from sklearn.metrics import confusion_matrix

from empathometer.coder import CODES, Turn, annomi, sentences, training
from empathometer.coder.classifier import Coder, fit
from empathometer.coder.encoder import Encoder
from empathometer.coder.features import features, stacked
from empathometer.measures.ratings_check import COLLECTIONS, EXPERTS

FOLDS, RESAMPLES = 5, 2000
CODE_OF_KIND = {
    "reflection": "reflection",
    "question": "question",
    "unmarked-question": "question",
    "advice": "input",
    "list-item": "input",
    "sympathy": "other",
    "courtesy": "other",
}
RATING_OF_CODE = {
    "reflection": "demonstrating_understanding",
    "question": "encouraging_elaboration",
    "input": "advice_giving",
}


def confusion(truth, guesses):
    return confusion_matrix(truth, guesses, labels=CODES)


def f1(counts):
    """By code, from confusion matrices in the last two axes."""
    return 2 * np.diagonal(counts, axis1=-2, axis2=-1) / (counts.sum(-1) + counts.sum(-2))


def folds(groups):
    """A fold for each row. Whole groups are dealt in turn, in the order of the file."""
    order = {group: index % FOLDS for index, group in enumerate(dict.fromkeys(groups))}
    return np.array([order[group] for group in groups])


def held_out(rows, codes, groups, extra):
    """A function that codes a row for each turn, with weights that saw nothing of that turn's group."""
    masks, (extra_rows, extra_codes) = [folds(groups) == fold for fold in range(FOLDS)], extra
    fitted = [fit(stacked([rows[~mask], extra_rows]), [*codes[~mask], *extra_codes]) for mask in masks]

    def code(rows):
        guesses = np.empty(len(codes), dtype=object)
        for mask, weights in zip(masks, fitted, strict=True):
            guesses[mask] = weights.codes(rows[mask])
        return guesses

    return code


def agreement(truth, guesses, groups):
    """Macro-F1 and then each code's F1, as rows of value, low and high. Whole groups are resampled."""
    counts = np.array([confusion(truth[groups == group], guesses[groups == group]) for group in np.unique(groups)])
    draws = np.random.default_rng(0).integers(len(counts), size=(RESAMPLES, len(counts)))
    by_code = f1(np.array([counts.sum(0), *counts[draws].sum(1)]))
    value, *resampled = np.column_stack([by_code.mean(1), by_code])
    return np.column_stack([value, *np.percentile(resampled, [2.5, 97.5], axis=0)])


def experts(examples, guesses=None):
    """On the turns that ten experts coded: mean F1 by code, against the other nine's vote and against one other.

    With `guesses`, those take each expert's place in turn. A tied vote goes to the first of CODES.
    """
    shared = [index for index, example in enumerate(examples) if len(example.votes) == 10]
    votes = np.array([[code for _, code in sorted(examples[index].votes.items())] for index in shared])
    with_vote, with_one = [], []
    for expert in range(10):
        own = votes[:, expert] if guesses is None else guesses[shared]
        others = np.delete(votes, expert, axis=1)
        with_vote.append(f1(confusion([max(CODES, key=list(row).count) for row in others], own)))
        with_one += [f1(confusion(other, own)) for other in others.T]
    return np.mean(with_vote, axis=0), np.mean(with_one, axis=0)


def card(macro, with_vote, with_one):
    """The sentence that the product shows beside every figure that rests on the coder."""
    return (
        f"On counselling transcripts it never saw, the coder's macro-F1 against experts' codes is {macro[0]:.2f} "
        f"(95% interval {macro[1]:.2f} to {macro[2]:.2f}), where an expert reaches {with_one.mean():.2f} against one "
        f"other and {with_vote.mean():.2f} against nine others' vote; no expert has checked its codes of typed text, "
        "where its count of reflections does not follow experts' ratings of understanding."
    )


def seen_in_design(examples):
    """Designs were compared on the videos whose first transcript has an even number, and on no others."""
    first = {example.video: int(example.transcript) for example in reversed(examples)}
    return np.array([first[example.video] % 2 == 0 for example in examples])


def typed_sentences(coder):
    """For each kind of sentence, how often it got each code."""
    got = defaultdict(Counter)
    for exchange in tomllib.loads(Path(__file__).with_name("typed_sentences.toml").read_text("utf-8"))["exchange"]:
        for kind in CODE_OF_KIND:
            got[kind].update(coder.code([Turn(text, exchange["before"]) for text in exchange[kind]]))
    return got


def typed_chats(coder):
    """Rank correlations, over real typed chats, between the sentences of a code and the experts' nearest rating."""
    chats = next(each for each in COLLECTIONS if each.name == "lend_an_ear")
    given, counts = [chats.ratings(expert) for expert in EXPERTS], {}
    for chat, turns in chats.conversations().items():
        asked, before = [], ""
        for speaker, text in turns:
            if speaker == "Seeker":
                before = text
            else:
                asked += [Turn(sentence, before) for sentence in sentences(text)]
        counts[chat] = Counter(coder.code(asked))
    for code, rating in RATING_OF_CODE.items():
        rated = [[int(expert[chat][rating]) for chat in counts] for expert in given]
        found = [count[code] for count in counts.values()]
        own = np.mean([stats.spearmanr(found, expert).statistic for expert in rated])
        between = np.mean([stats.spearmanr(*pair).statistic for pair in combinations(rated, 2)])
        print(f"  {code:<11} with {rating}: {own:.2f}; experts with each other {between:.2f}")


def on_speech(encoder, examples, rows, codes, extra):
    transcripts, videos = np.array([(example.transcript, example.video) for example in examples]).T
    code = held_out(rows, codes, transcripts, extra)
    guesses, by_video = code(rows), held_out(rows, codes, videos, extra)(rows)
    of_alone = code(features(encoder, [Turn(example.turn.text) for example in examples]))
    of_bare = code(features(encoder, [Turn(*map(training.unpunctuated, example.turn)) for example in examples]))
    times = Counter(example.turn.text for example in examples)
    once, every = np.array([times[example.turn.text] == 1 for example in examples]), np.full(len(codes), True)
    print(f"\n{'F1':<36}{'turns':>6}" + "".join(f"{name:>21}" for name in ("macro", *CODES)))
    for name, given, groups, kept in [
        ("folds by transcript", guesses, transcripts, every),
        ("  videos not used in the design", guesses, transcripts, ~seen_in_design(examples)),
        ("  texts that occur once", guesses, transcripts, once),
        ("  punctuation removed", of_bare, transcripts, every),
        ("  the client's turn withheld", of_alone, transcripts, every),
        ("folds by video", by_video, videos, every),
    ]:
        figures = agreement(codes[kept], given[kept], groups[kept])
        print(f"{name:<36}{kept.sum():>6}" + "".join("  {:.3f} ({:.3f}-{:.3f})".format(*each) for each in figures))
    print("\nOn the turns that ten experts coded (macro, then by code)")
    for who, figures in (("an expert", experts(examples)), ("the coder", experts(examples, guesses))):
        for whom, by_code in zip(("nine others' vote", "one other"), figures, strict=True):
            print(f"  {who} with {whom:<18} {by_code.mean():.3f} {by_code.round(3)}")
    print(f"\nExperts' codes (rows) by the coder's: {', '.join(CODES)}\n{confusion(codes, guesses)}")
    print("\n" + card(agreement(codes, guesses, transcripts)[0], *experts(examples)))


def on_typed_text(name, coder):
    print(f"\nTyped text, {name}")
    for kind, got in typed_sentences(coder).items():
        print(f"  {kind:<18} {got[CODE_OF_KIND[kind]]:>2} of {got.total():>2}  {dict(got)}")
    typed_chats(coder)


def main():
    start, processor = time.perf_counter(), time.process_time()
    encoder = Encoder(remember=None)
    coder = Coder(encoder, training.train(encoder, Console(stderr=True)))
    print(f"Training: {time.perf_counter() - start:.0f} s, or {time.process_time() - processor:.0f} s of one core")

    examples, (turns, labels) = annomi.examples(), zip(*training.typed(), strict=True)
    rows, codes = features(encoder, [each.turn for each in examples]), np.array([each.code for each in examples])
    on_typed_text("trained on AnnoMI alone", Coder(encoder, fit(rows, codes)))
    on_typed_text("as shipped", coder)
    on_speech(encoder, examples, rows, codes, (features(encoder, turns), labels))

    fresh = [Turn(f"{turn.text} ({index})", turn.before) for index, turn in enumerate(turns)]
    start, processor = time.perf_counter(), time.process_time()
    coder.code(fresh)
    rates = (len(fresh) / (time.perf_counter() - start), len(fresh) / (time.process_time() - processor))
    print("\nCoding: {:.0f} sentences a second, or {:.0f} on one core".format(*rates))


if __name__ == "__main__":
    main()
