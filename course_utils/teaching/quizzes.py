"""Concept questions, answered by a click in JupyterLab or by `.answer("b")` anywhere."""

from dataclasses import dataclass
from functools import partial
from inspect import cleandoc
from typing import Any

from course_engine.names import choose, fold
from course_engine.protocol import WIDGET_VIEW
from course_engine.writing.text import printable
from course_utils.teaching import bank, progress
from course_utils.teaching.cards import TONES, Card, to_html
from course_utils.teaching.records import Quiz

# A button can neither wrap its text nor typeset it. So each option is text, with a
# see-through button laid over the whole row.
_STYLE = f"""<style>
.course-quiz {{ max-width: 54em; }}
.course-quiz .widget-htmlmath-content {{
  line-height: 1.5; font-size: var(--jp-content-font-size1); min-width: 0; flex: 1;
}}
.course-option {{
  position: relative; margin: 3px 2px; padding: 0 0.8em 0 2.6em;
  border: 1px solid rgba(128, 128, 128, 0.5); border-radius: 4px;
}}
.course-quiz .course-option button.jupyter-button {{
  position: absolute; inset: 0; z-index: 1; width: 100%; height: 100%; margin: 0;
  text-align: left; font-weight: bold; background: transparent; box-shadow: none;
}}
.course-option:hover, .course-option:focus-within {{ border-color: rgb({TONES["neutral"]}); }}
.course-option.course-good {{ background: rgba({TONES["good"]}, 0.2); }}
.course-option.course-bad {{ background: rgba({TONES["bad"]}, 0.2); }}
</style>"""


@dataclass(frozen=True, repr=False)
class Question:
    """What `cu.quiz(name)` gives. Leave it as the last line of a cell to show it."""

    record: Quiz

    def answer(self, letter: str) -> Card:
        """Choose an option, and learn why it is right or wrong.

        Parameters
        ----------
        letter : str
            The option's letter, such as "b".

        Returns
        -------
        Card
        """
        letter = fold(letter).strip("().")
        choose("option", letter, self.record.lettered)
        with progress.changing(self.record.name) as history:
            history.letters = history.letters.replace(letter, "") + letter
            if not history.right:  # Once it is right, the other explanations are free to read.
                history.note(right=self.record.lettered[letter].correct)
        return self._card(letter)

    def _card(self, letter: str) -> Card:
        option = self.record.lettered[letter]
        if option.correct:
            return Card("good", f"✓ ({letter}) is right", [option.explanation])
        return Card("bad", f"✗ Not ({letter})", [option.explanation])

    def markdown(self) -> str:
        """The question and its options, without the answer."""
        return "\n\n".join([self._question, *self._options("**({})**")])

    def __repr__(self) -> str:
        how = f'Answer with cu.quiz("{self.record.name}").answer(letter).'
        lines = [f"Quiz. {cleandoc(self.record.question)}", *self._options("  ({})"), how]
        return printable("\n".join(lines))

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        static = {"text/plain": repr(self), "text/markdown": self.markdown()}
        return {WIDGET_VIEW: self.widget().get_view_spec(), **static}

    @property
    def _question(self) -> str:
        return f"**Quiz.** {cleandoc(self.record.question)}"

    def _options(self, label: str) -> list[str]:
        return [
            f"{label.format(letter)} {' '.join(option.text.split())}"
            for letter, option in self.record.lettered.items()
        ]

    def widget(self) -> Any:
        """The question as options to click, with any earlier answers marked."""
        import ipywidgets as widgets

        verdict = widgets.HTMLMath()
        rows: dict[str, Any] = {}

        def mark(letter: str) -> None:
            card = self._card(letter)
            rows[letter].add_class(f"course-{card.tone}")
            verdict.value = card._repr_html_()

        def pick(letter: str, _button: Any) -> None:
            self.answer(letter)
            mark(letter)

        for letter, option in self.record.lettered.items():
            button = widgets.Button(description=letter, tooltip=f"Choose ({letter})")
            # The invisible first character stops "0." or "> 1" from starting a list or a quote.
            text = to_html("\N{ZERO WIDTH SPACE}" + option.text.strip())
            button.on_click(partial(pick, letter))
            rows[letter] = widgets.Box([button, widgets.HTMLMath(text)]).add_class("course-option")
        for letter in progress.history(self.record.name).letters:
            if letter in rows:  # The quiz may have lost an option since it was answered.
                mark(letter)
        question = to_html(self._question)
        box = widgets.VBox([widgets.HTMLMath(_STYLE + question), *rows.values(), verdict])
        return box.add_class("course-quiz")


def quiz(name: str) -> Question:
    """The quiz of this name. Click an option, or call `.answer("b")`.

    Parameters
    ----------
    name : str
        The name that the lesson gives, such as "00-p-value".

    Returns
    -------
    Question
        It is shown when it is the last line of a cell.
    """
    return Question(bank.find(Quiz, name))
