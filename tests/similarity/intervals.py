"""A third generated class, which proves an estimator unbiased. It had no part in choosing the thresholds.

Its code is that of the second class.
"""

from dataclasses import replace

from similarity.descent import DESCENT

POINTS = [
    r"""«Substituting|Plugging in|Putting in|If we insert|Using» «the model|$y = Xw + \varepsilon$|the true relation»
    «into the «formula|estimator|normal equations» |»«gives|we get|we obtain|yields|leaves» $\hat w = w +
    (X^TX)^{-1}X^T\varepsilon$«, «the truth|the real coefficients|$w$» plus «a linear function of the noise|an
    error term|something random»|».""",
    r"""«Taking|Now take|We take|Applying» «expectations|the expected value|the mean» «of both sides|with X
    fixed|conditional on X|», the «second|last|noise|remaining» «term|part» «vanishes|is zero|drops
    out|disappears» «because|since|as|given that» the «errors|noise terms|disturbances» «have mean
    zero|average to zero|are centred», «so|hence|therefore|which shows» «OLS|the estimator|the estimate|it» is
    unbiased.""",
    r"""«This|That|The» assumption «holds|is true|is satisfied|is fine» in «both worlds|each simulation|either case»«,
    «only the variance «changes|differs»|constant variance «was never used|is not needed|plays no role»|even
    with heteroscedasticity»|».""",
    r"""«With|Under|In the world with|For» «growing spread|unequal variance|the funnel» the
    «classical|usual|ordinary|standard» «interval|CI» «covers|contains the truth|works|has coverage of» «only
    |just |»«55%|about 55 percent|0.55» «while|whereas|but|against» «HC3|the robust one|the sandwich version»
    «gets|reaches|covers|manages» «93%|about 93 percent|0.93».""",
    r"""«The «rich|richest|high-income|wealthy» households|«Points|Observations|Rows» «far from the mean|on the
    right|with large income»» «have|carry|get» «the most|high|large» «leverage|influence|weight in the slope»
    and «are also|happen to be|are» «the noisiest|most variable|very spread out», «but|yet|while» the
    «formula|classical error|textbook calculation» «uses|assumes|gives them|pools» «the average|one common|a
    single|the same» variance«, so it «is too small|underestimates the uncertainty|is overconfident»|».""",
    r"""«I would «report|use|quote|give»|We should «report|use»|For the real data I «choose|trust|prefer»» the
    «HC3|robust» interval«, «about|roughly|from|» 0.35 to 0.62| $0.485 \pm 0.13$|»«, «because|since|as» the
    «residual plot|scatter|data» «shows a funnel|fans out|looks heteroscedastic»|».""",
]
PROMPT = """Treating X as fixed, show that the estimator is unbiased. Name the assumption that you use, and say
whether it holds in both worlds. Quote the coverages. Why is the classical standard error too small?
Give the interval that you would report."""
MODEL_ANSWER = """Substituting the model gives the truth plus a term that is linear in the noise. If the noise has
mean zero, so has that term. Neither equal variance nor normality is used. With growing spread the
classical interval covers in about 55% of surveys and the HC3 interval in about 93%. The slope
depends most on the households far from the mean income, and the farthest are the rich ones, who are
also the noisiest. I would report the HC3 interval, or about 0.35 to 0.62."""
SYNONYMS = {
    **{"gives": "produces", "because": "as", "term": "piece", "classical": "conventional"},
    **{"interval": "range", "households": "families", "about": "around", "would": "will"},
    **{"report": "state", "holds": "applies", "also": "additionally", "most": "greatest"},
    **{"zero": "nil", "so": "thus", "covers": "succeeds", "mean": "average"},
    **{"growing": "rising"},
}
INTERVALS = replace(DESCENT, prompt=PROMPT, model_answer=MODEL_ANSWER, points=POINTS, synonyms=SYNONYMS, is_hasty=False)
