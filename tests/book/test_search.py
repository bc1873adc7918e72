"""Queries in a reader's words, each with the sections that teach its answer. The glossary does not count."""

import pytest
from playwright.sync_api import expect
from sites import search, visit

pytestmark = pytest.mark.slow

QUERIES = {
    "what is a p-value": "testing#six-plants-and-a-shuffle testing#what-a-p-value-does-not-say",
    "singular matrix": "dummy-trap#the-trap dummy-trap#rank-and-identifiability dummy-trap#what-the-solvers-do",
    "multicollinearity": "collinearity#one-pathology-three-lenses collinearity#one-small-number",
    "heteroscedasticity": "diagnostics#unequal-variance",
    "robust standard errors": "remedies#sandwich-errors",
    "why does my loss become NaN": "optimisation#how-large-a-step-and-how-many optimisation#walking-downhill",
    "how to choose the learning rate": "optimisation#how-large-a-step-and-how-many",
    "formula for the slope": "simple-regression#five-plants simple-regression#optimisation-why-the-recipe-works",
    "regression to the mean": "simple-regression#statistics-regression-to-the-mean",
    "coefficient of determination": "diagnostics#what-r2-measures",
    "ANOVA table": "testing#a-whole-category-at-once",
    "bias-variance tradeoff": "regularisation#why-a-biased-estimate-can-be-better",
    "L1 regularization": "regularisation#two-penalties",
    "ridge regularisation": "regularisation#two-penalties regularisation#ridge-and-the-lasso",
    "k-fold cross validation": "validation#k-fold-cross-validation",
    "data leakage": "selection#leakage",
    "AIC": "selection#when-to-stop-aic-and-bic",
    "one-hot encoding categorical variables": "dummy-trap#one-hot-coding",
    "Q-Q plot": "diagnostics#outliers-and-heavy-tails",
    "Cook's distance": "diagnostics#leverage",
    "prediction interval vs confidence interval": "statistics#confidence-and-prediction-intervals-in-sacramento",
    "bootstrap confidence interval": "bootstrap#resample-the-rows bootstrap#which-interval-should-we-believe",
    "interpret log transformed coefficient": "interactions-logs#how-does-the-brain-grow-with-the-body",
    "interaction term": "interactions-logs#does-each-species-have-its-own-slope bases#interactions",
    "how to read statsmodels summary": "practice#a-regression-summary-number-by-number",
    "standardize features": "optimisation#reshape-the-bowl coefficients#effect-per-standard-deviation",
    "centering predictors": "optimisation#reshape-the-bowl",
    "omitted variable bias": "coefficients#holding-the-rest-fixed coefficients#association-is-not-cause",
    "normal equations": "optimisation#the-normal-equations",
    "autocorrelated residuals": "diagnostics#correlated-errors remedies#correlated-errors",
}


def test_the_right_section_is_among_the_first_three_and_opens(tab, site):
    page = tab(site)
    page.goto("search.html")
    found, missed = {}, {}
    for query, sections in QUERIES.items():
        right = {"book/" + section.replace("#", ".html#") for section in sections.split()}
        first_three = search(page, query)[:3]
        if hits := right.intersection(first_three):
            found[query] = min(hits)
        else:
            missed[query] = first_three
    assert len(found) >= 27, missed

    for url in sorted(found.values()):
        visit(page, url)
        expect(page.locator(f"#{url.partition('#')[2]} > :is(h1, h2, h3)")).to_be_in_viewport()
