"""How a least-squares fit prints."""

from typing import TYPE_CHECKING

from course_engine.tolerances import SCORE_TOLERANCE
from course_utils.stats.results.report import Summary, Table

if TYPE_CHECKING:
    from course_utils.stats.ols import Fit


def fit_summary(fit: "Fit") -> Summary:
    """The table of coefficients, the scores, and anything that makes them misleading."""
    table = Table({"coef": fit.coef, "se": fit.se, "t": fit.t, "p": fit.p})
    is_noise = table["t"].abs() < SCORE_TOLERANCE
    table.loc[is_noise, ["coef", "t"]] = 0.0  # Rounding noise differs between computers.
    notes = [
        f"R² = {fit.r2:z.4f}, adjusted R² = {fit.adj_r2:z.4f}, RMSE = {fit.rmse:.4g}, "
        f"AIC = {fit.aic:.2f}, BIC = {fit.bic:.2f}"
    ]
    if fit.tss == 0:
        notes.append("R² is undefined: the response is constant, so there is nothing to explain.")
    elif fit.rss == 0:
        notes.append("The fit is perfect: there is no noise, so t and p mean nothing.")
    if fit.searched:
        notes.append(
            "A search chose these terms. The standard errors, p-values and R² do not allow "
            "for that, so they look better than they should."
        )
    return f"Least squares: {fit.formula} (n = {fit.n})", table, notes + fit.design.notes()
