import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.special import expit
from sklearn.metrics import r2_score

import bioklust
from tests.tables.made import REGRESSIONS, frame, panel, quick


@pytest.fixture(scope="module")
def plots():
    """Each of 30 plots was measured twice, so its features repeat with another response."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"ph": rng.uniform(4, 8, 30), "carbon": rng.uniform(1, 50, 30), "site": list("abc") * 10})
    table = pd.concat([table, table], ignore_index=True)
    return table.assign(y=expit(table.ph - 6 + (table.site == "b") + rng.normal(0, 0.3, 60)))


@pytest.mark.parametrize(
    ("terms", "formula", "settings"),
    [
        ("", "y ~ ph + carbon", {}),
        ("y ~ ph + ph^2 + log(carbon)", "y ~ ph + I(ph**2) + np.log(carbon)", {}),
        ("site * ph + `carbon`:ph", "y ~ site * ph + carbon:ph", {}),
        ("poly(ph, 3), site:carbon", "y ~ ph + I(ph**2) + I(ph**3) + site:carbon", {}),
        (". + factor(site)", "np.log(y / (1 - y)) ~ ph + carbon + site", {"response": "logit"}),
    ],
)
def test_the_linear_model_equals_statsmodels_on_all_rows(plots, terms, formula, settings):
    result = bioklust.analyze(plots, method="linear-regression", label_column="y", terms=terms, **settings)
    theirs, ours = smf.ols(formula, plots).fit(), panel(result, "coefficients")
    for column, expected in {
        "estimate": theirs.params,
        "standard error": theirs.bse,
        "t value": theirs.tvalues,
        "p value": theirs.pvalues,
    }.items():
        np.testing.assert_allclose(np.sort(ours[column]), np.sort(expected), rtol=1e-6)
    np.testing.assert_allclose(np.sort(ours[["95% from", "95% to"]], 0), np.sort(theirs.conf_int(), 0), rtol=1e-3)
    figures = [theirs.rsquared, theirs.rsquared_adj, theirs.scale**0.5, theirs.df_resid, theirs.fvalue, theirs.f_pvalue]
    np.testing.assert_allclose(panel(result, "fit").value[:6], figures, rtol=1e-6)


@pytest.mark.parametrize(
    "terms", ["open('{}', 'w')", "ph + I(open('{}', 'w'))", "log(ph.to_csv('{}'))", "ph +", "ph^99"]
)
def test_terms_are_never_run_as_code(plots, terms, tmp_path):
    with pytest.raises(bioklust.ParameterError, match="terms"):
        bioklust.analyze(plots, method="linear-regression", label_column="y", terms=terms.format(tmp_path / "ran"))
    assert not any(tmp_path.iterdir())


def test_terms_take_awkward_names_and_leave_out_what_repeats_another(plots):
    table = plots.rename(columns={"carbon": "C-total (g/kg)"}).assign(twice=2 * plots.ph)
    result = bioklust.analyze(
        table, method="linear-regression", label_column="y", terms="ph + twice + log(C-total (g/kg))"
    )
    assert panel(result, "coefficients").term.tolist() == ["(Intercept)", "ph", "log(C-total (g/kg))"]
    assert any("left out: twice" in notice for notice in result.run.notices)


@pytest.mark.parametrize("method", [*REGRESSIONS, "auto"])
def test_it_reports_held_out_error_and_predicts_the_rest(method):
    x = np.random.default_rng(0).normal(size=(120, 2))
    y = (3 * x[:, 0] + x[:, 1]).round(2)
    y[0], x[0] = -1, (0, -1)
    result = bioklust.analyze(frame(x[:, :2], np.where(np.arange(120) < 100, y, np.nan)), **quick(method))
    predicted, evaluation = result.predictions.predicted_label.astype(float), result.run.evaluation
    assert evaluation["accuracy"] is None and evaluation["evaluated"] == 100
    assert evaluation["r2"] == pytest.approx(r2_score(y[:100], predicted[:100])) and evaluation["r2"] > 0.8
    assert r2_score(y[100:], result.predictions.label[100:].astype(float)) > 0.8
    again = bioklust.predict(result, frame(x[100:])).predictions.label
    np.testing.assert_allclose(again.astype(float), predicted[100:], rtol=1e-4)


def test_with_more_features_than_rows_it_says_so_and_noise_explains_nothing():
    rng = np.random.default_rng(0)
    result = bioklust.analyze(frame(rng.normal(size=(60, 3000)), rng.normal(size=60)), method="linear-regression")
    assert any("more features than rows" in notice and "regularised" in notice for notice in result.run.notices)
    assert result.run.evaluation["r2"] < 0.05 and "better than always guessing" in result.run.headline


@pytest.mark.parametrize("method", REGRESSIONS)
def test_it_predicts_a_number_from_kmers(method):
    rng = np.random.default_rng(0)
    shares = rng.uniform(0.2, 0.8, 40)
    sequences = ["".join(rng.choice(list("GCAT"), 600, p=np.repeat([share, 1 - share], 2) / 2)) for share in shares]
    assert bioklust.analyze(sequences, shares.tolist(), k=3, **quick(method)).run.evaluation["r2"] > 0.7


def test_a_word_among_the_responses_is_named(plots):
    with pytest.raises(bioklust.InputError, match='"low" is not one'):
        bioklust.analyze(plots, ["low", *plots.y[1:]], method="knn-regression")
