"""Which parameters matter, according to a model of the results that a session already has."""

from dataclasses import dataclass

from natgrad._display import html
from natgrad._display.text import cell
from natgrad.findings.effects import Effects, decode_effects, effects_html, effects_text
from natgrad.findings.leeways import Leeways, decode_leeways
from natgrad.findings.predictions import Contour, Options, decode_contour
from natgrad.trial import Trial
from natgrad.v1 import importance_pb2


@dataclass(frozen=True, eq=False, repr=False)
class Importance(Effects):
    """The `Effects` over the whole space, and what the results say of one `trial`.

    `near` has the effects in a small box around that trial, which is None if no trial is completed.
    `leeways` say how far each variable may move from it. If there are none although the session has
    limits, `leeway_refusal` says why. `contours` has a `Contour` for each pair of variables that
    was asked for, unless no model is good enough.
    """

    trial: Trial | None
    near: Effects
    leeways: Leeways
    leeway_refusal: str
    contours: dict[tuple[str, str], Contour]

    def __repr__(self) -> str:
        parts = [effects_text(effects, title) for title, effects in self._regions()]
        if self.leeways:
            parts.append(f"{self._leeway_title()}\n{self.leeways!r}")
        elif self.leeway_refusal:
            parts.append(f"No leeways: {cell(self.leeway_refusal)}")
        return "\n\n".join(parts)

    def _repr_html_(self) -> str:
        parts = [effects_html(effects, title) for title, effects in self._regions()]
        if self.leeways:
            parts.append(html.card(self._leeway_title(), html.table(*self.leeways._table())))
        elif self.leeway_refusal:
            parts.append(html.card("No leeways", html.note(cell(self.leeway_refusal))))
        return "".join(parts)

    def _regions(self) -> list[tuple[str, Effects]]:
        title = f"Effects on {cell(self.metric)}"
        regions: list[tuple[str, Effects]] = [(f"{title} over the whole space", self)]
        if self.trial:
            regions.append((f"{title} near trial {self.trial.id}", self.near))
        return regions

    def _leeway_title(self) -> str:
        return f"How far each variable may move from trial {self.trial and self.trial.id}"


def decode_importance(
    message: importance_pb2.Importance, trial: Trial | None, options: Options
) -> Importance:
    return Importance(
        **vars(decode_effects(message.whole, message.metric, options)),
        trial=trial,
        near=decode_effects(message.near, message.metric, options),
        leeways=decode_leeways(message.leeways, message.leeway_refusal, options),
        leeway_refusal=message.leeway_refusal,
        contours={
            (each.x.name, each.y.name): decode_contour(each, options) for each in message.contours
        },
    )
