"""From the scorer's chances to caller acts: the likeliest reading, and a rival if there is one."""

from collections.abc import Iterator, Sequence

from askwise.database.catalogue import Catalogue
from askwise.runtime.dialogue.acts import CallerAct, SystemAct
from askwise.runtime.language.english import word_set
from askwise.runtime.language.understanding import combining, keywords, things, unmet, wording
from askwise.runtime.language.understanding.candidates import DOUBTFUL, GUESS, USES, Candidate, Span
from askwise.runtime.language.understanding.choices import (
    AKIN,
    POSSIBLE,
    Choice,
    choices,
    compatible,
    contested,
    lacking_column,
)
from askwise.runtime.language.understanding.combining import Chances
from askwise.runtime.language.understanding.covering import with_name_covered
from askwise.runtime.language.understanding.likeness import Meanings
from askwise.runtime.language.understanding.lookup import Lack, Lookup
from askwise.runtime.language.understanding.meaning import LIKELY, ActMaker, Reading, intended
from askwise.runtime.language.understanding.pooling import pooled, within_range, without_inner
from askwise.runtime.language.understanding.questions import answerable, question_about_row
from askwise.runtime.language.understanding.scorer import Scores
from askwise.runtime.language.understanding.second_look import Score, with_second_look
from askwise.runtime.language.understanding.unplaced import Unplaced, as_written

UNLIKE = 0.33  # words with a lower cosine are no value of a column, unless it was asked about


class Interpretation:
    """One sentence's."""

    def __init__(
        self,
        catalogue: Catalogue,
        meanings: Meanings,
        prompt: SystemAct,
        text: str,
        words: Sequence[str],
        unplaced: Unplaced,
        score: Score,
    ) -> None:
        self._catalogue, self._columns, self._meanings = catalogue, catalogue.columns, meanings
        self._prompt, self._text, self._words = prompt, text, words
        self._score = score
        self._unplaced, self._meaning = unplaced, ActMaker(catalogue, prompt)
        self._question = question_about_row(words, prompt)

    def readings(self, candidates: Sequence[Candidate], scores: Scores) -> list[Reading]:
        """The rival reading holds only the acts in which it differs."""
        uses = without_inner(candidates, scores.uses, self._columns)
        uses = within_range(candidates, uses, self._catalogue)
        scores = scores._replace(uses=pooled(candidates, uses, self._catalogue))
        found = choices(candidates, scores, searching=not self._prompt.rows)
        ranked = sorted(found, key=lambda choice: -choice.chance)
        best = compatible([choice for choice in ranked if choice.meant])
        runners_up = [choice for choice in ranked if choice not in best]
        first = self._reading([contested(each, runners_up) for each in best], candidates, scores)
        if not runners_up or runners_up[0].chance < POSSIBLE:
            return [first]
        rivals = compatible([contested(runners_up[0], best), *best])
        second = self._reading(rivals, candidates, scores)
        chances = dict(zip(second.acts, second.certainty, strict=True))
        # Nobody can say which of two sets of names their words meant.
        names = {act.slot for act in first.acts} & {self._catalogue.name} - {None}
        own = {
            act: min(chance, GUESS)
            for act, chance in chances.items()
            if act not in first.acts and act.slot not in names and act.type != "unknown"
        }
        return [first, Reading(tuple(own), tuple(own.values()))] if own else [first]

    def _reading(
        self, taken: list[Choice], candidates: Sequence[Candidate], scores: Scores
    ) -> Reading:
        columns, prompt, words = self._columns, self._prompt, self._words
        labels = [each.span for each in candidates if each.is_label]
        taken = self._as_worded(taken, candidates, scores)
        row, row_chance = next(self._rows_referred_to(taken), (None, 1))
        idle = things.idle_purposes(taken, self._catalogue, self._unplaced, words)
        unmatched = things.unmatched_measures(taken, self._catalogue, words)
        taken = [each for each in taken if each not in unmatched]
        kept = [each for each in taken if each not in idle]
        chances, alternatives = self._of_candidates(kept, candidates, row)

        used = [each.candidate.span for each in taken]
        found, placed = self._of_unplaced(kept, candidates, labels, scores)
        skipped = self._unplaced.skipped([*used, *placed, *labels])
        found |= self._of_skipped(skipped, taken, found | chances)
        names = columns.get(self._catalogue.name or "")
        chances = things.without_wider_names(found, chances, names) | chances
        if idle and all(act.type != "unknown" for act in chances):
            chances[CallerAct("unknown", value=self._as_written(idle[0].candidate.span))] = DOUBTFUL

        # What the acts mean together.
        chances = things.without_side_guesses(chances, self._catalogue, words)
        chances = combining.with_additions(chances, {*alternatives, *found}, columns, prompt, words)
        chances = combining.with_absences(chances, columns, words)
        for name in dict.fromkeys(act.slot for act in chances if act.slot and act.op):
            chances = combining.without_gaps(chances, columns[name])
        chances = self._with_intents(chances, scores, row)
        chances = self._with_questions_placed(chances, row_chance)
        chances = self._with_suggestion(chances, taken)
        chances = unmet.with_own_words(chances, kept, self._catalogue, words)
        chances = unmet.with_measures(chances, words, candidates, used + placed)
        chances = unmet.with_comparison(chances, prompt, words)
        chances = unmet.with_allergies(chances, columns, words)
        chances = unmet.with_diets(chances, columns, words)
        chances = unmet.with_quantity(chances, words, used + placed)
        chances = combining.with_haste(chances, prompt, words)
        chances = combining.with_repetition(chances, prompt, words, self._guessed(taken))
        chances = combining.with_plain_ends(chances, self._meaning, words)
        chances = combining.with_second_thoughts(chances, prompt, words)
        chances = combining.without_false_goodbye(chances, prompt, words)

        # Rounding hides the last bits, in which two kinds of processor may differ.
        certainty = tuple(round(chance, 2) for chance in chances.values())
        about_table = any(act.slot or act.type == "unknown" for act in chances)
        runs = tuple(" ".join(words[span.start : span.end]) for span in skipped if about_table)
        return Reading(tuple(chances), certainty, runs)

    def _as_worded(
        self, taken: list[Choice], candidates: Sequence[Candidate], scores: Scores
    ) -> list[Choice]:
        """The scorer's choices in the sentence's order, put right by what it cannot see."""
        catalogue, prompt, words = self._catalogue, self._prompt, self._words
        taken = sorted(taken, key=lambda choice: choice.candidate.span)
        taken = wording.with_one_value_each(taken, catalogue.columns, words)
        taken = wording.with_flags_had(taken, catalogue.columns, words)
        taken = wording.without_labels_wanted(taken)
        taken = wording.with_own_counts(taken, words)
        taken = wording.with_plain_refusals(taken, words)
        taken = wording.with_invited_values_believed(taken, prompt)
        taken = wording.with_hedged_bounds(taken, words)
        taken = wording.with_negated_bounds_doubted(taken, words)
        taken = wording.with_far_guesses_described(taken, catalogue, words)
        taken = wording.with_passing_words_doubted(taken, catalogue, words)
        taken = wording.with_unnamed_flags_doubted(taken, catalogue.columns, prompt)
        if not prompt.listed or {each.use for each in taken}.isdisjoint({"pick", "refer", "ask"}):
            taken = with_name_covered(taken, catalogue, words, candidates, scores.unplaced)
        taken = wording.without_limits_named(taken, words)
        taken = [each for each in taken if not self._is_asked_about(each.candidate)]
        return with_second_look(taken, candidates, scores, words, self._score)

    def _is_asked_about(self, candidate: Candidate) -> bool:
        """The "medium" of "does it come in medium?" is no wish for another row with that name."""
        is_name = candidate.column == self._catalogue.name and candidate.kind == "value"
        return is_name and bool(self._question and candidate.span.start >= self._question.end)

    def _of_candidates(
        self, taken: list[Choice], candidates: Sequence[Candidate], row: int | None
    ) -> tuple[Chances, set[CallerAct]]:
        """Their acts, and those among them that the same words stand for."""
        taken = keywords.with_absences_wanted(taken, self._columns, self._words)
        taken = keywords.with_refusals_spread(taken, candidates, self._catalogue)
        taken = keywords.with_words_refused(taken, self._catalogue, self._words)
        names = self._columns.get(self._catalogue.name or "")
        taken, chances = keywords.joined(taken, names, self._words, self._meanings.nearness)
        alternatives: set[CallerAct] = set()
        for candidate, use, chance, _ in taken:
            acts = self._meaning.acts(candidate, use, row)
            alternatives.update(acts if acts[1:] else ())
            for act in acts:
                chances[act] = max(chance, chances.get(act, 0))
        return chances, alternatives

    def _of_unplaced(
        self,
        taken: list[Choice],
        candidates: Sequence[Candidate],
        labels: list[Span],
        scores: Scores,
    ) -> tuple[Chances, list[Span]]:
        """The wishes that no candidate stood for, and their words."""
        wanted = {each.candidate.column for each in taken if each.use == "want"}
        lookup = Lookup(self._catalogue, self._meanings, wanted - {""})
        found: Chances = {}
        spans = []
        for span, tagged in self._unplaced.wishes(taken, labels):
            if self._unplaced.is_container(span, taken):
                spans.append(span)
                continue
            words = self._as_written(span)
            lack = self._lack(span, candidates, scores)
            if self._unplaced.is_refused(span):
                acts = lookup.avoided(words, tagged)
            elif wanted and self._unplaced.is_purpose(span, taken) and not lack.is_meant:
                acts = lookup.purpose(words, lack)
            else:
                acts = lookup.wished(words, tagged, lack)
            is_filed = any(act.slot and not self._columns[act.slot].prose for act in acts)
            if is_filed or not self._unplaced.is_aside(span, tagged, taken):
                found |= acts
                spans.append(span)
        return found, spans

    def _lack(self, span: Span, candidates: Sequence[Candidate], scores: Scores) -> Lack:
        kinship = self._meanings.kinship(self._as_written(span))
        name, chance = lacking_column(candidates, scores, kinship)
        beside = (each for each in candidates if each.span.start == span.end and each.is_label)
        is_meant = name == self._prompt.slot or any(each.column == name for each in beside)
        if not name or (kinship[name] < UNLIKE and not is_meant):
            return Lack()
        return Lack(self._columns[name], chance, is_meant, kinship[name] >= AKIN)

    def _of_skipped(self, skipped: list[Span], taken: list[Choice], chances: Chances) -> Chances:
        """Unusual words that were taken for no wish may yet be refused, or be part of one."""
        lookup = Lookup(self._catalogue, self._meanings, {act.slot for act in chances if act.slot})
        found: Chances = {}
        for span in skipped:
            words = self._as_written(span)
            if (refused := self._unplaced.refusal(span)) >= LIKELY:
                found |= lookup.avoided(words, refused)
            elif hinted := self._unplaced.hint(span, taken, lookup.narrows(words, chances)):
                found |= lookup.passed_over(words, hinted)
        return found

    def _with_intents(self, chances: Chances, scores: Scores, row: int | None) -> Chances:
        said = " ".join(self._text.split())
        # A question that no column is likely enough to answer is one that none answers.
        asking = float(scores.uses[:, USES.index("ask")].max(initial=0))
        intents = scores.intents.copy()
        intents["question"] = 0 if self._unplaced.goods else max(intents["question"], asking)
        chances = intended(intents, chances, self._meaning, said, row)
        asks = self._words[2:] and (self._words[0] in word_set("asking") or self._question)
        if asks and not chances:
            return {CallerAct("request", value=said, index=row): DOUBTFUL}
        return chances

    def _with_questions_placed(self, chances: Chances, row_chance: float) -> Chances:
        """A question is no surer than that its row was meant."""
        placed = {}
        for act, chance in chances.items():
            ceiling = row_chance if act.type == "request" and act.index else 1
            placed[answerable(act, self._columns, self._prompt, self._words)] = min(chance, ceiling)
        return placed

    def _with_suggestion(self, chances: Chances, taken: list[Choice]) -> Chances:
        if self._prompt.type not in ("greet", "ask"):
            return chances
        chances = things.with_goods_asked_for(chances, self._meanings.nearness, self._words)
        amounts = [each.candidate.span for each in taken if each.candidate.kind == "number"]
        places = {at for span in amounts for at in range(span.start, span.end)}
        rest = [word for at, word in enumerate(self._words) if at not in places]
        return things.with_suggestion(chances, self._catalogue, self._meanings.nearness, rest)

    def _rows_referred_to(self, taken: list[Choice]) -> Iterator[tuple[int, float]]:
        for candidate, use, chance, _ in taken:
            if use == "refer" and (place := self._meaning.place(candidate)):
                yield place, chance

    def _guessed(self, taken: list[Choice]) -> str:
        """The words of a value that is only like them, for the column that the prompt is about."""
        for candidate, *_ in taken:
            if candidate.column == self._prompt.slot and candidate.chance < 1:
                return self._as_written(candidate.span)
        return ""

    def _as_written(self, span: Span) -> str:
        return as_written(self._words[span.start : span.end], self._text)
