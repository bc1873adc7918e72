"""A second generated class, on gradient descent, which had no part in choosing the thresholds.

Its written answers are shorter, and are put together from whole sentences that many students share.
"""

from similarity.classes import Topic

POINTS = [
    """«SGD «makes|takes|does» 14 updates «per|in one|in each» epoch while full batch «makes|gets» only one.
    |It is ahead «at first|early on» because it has «already |»taken 14 steps «instead of|rather than» 1.
    |«Small|Mini» batches are cheap, so one pass «through|over» the data «buys|gives» many more steps.
    |Far from the «minimum|optimum» «even a noisy|a rough» gradient points «roughly|more or less» the right way.
    |After «one|the first» epoch the loss is «0.31|about 0.3» for SGD «and|versus|against» 1.92 for descent.
    |«We see|The plot shows» a «much |»faster start, «thanks to|due to» the «frequent|many» weight updates.
    |Full descent «has to|must» read all 700 rows before it «can move|moves» at all.»""",
    """«At the «minimum|optimum» the full gradient is «zero|0» but «a batch's|the batch gradient» is not.
    |«Each|Every» batch has its own «best fit|minimum» and pulls «w|the weights» towards it.
    |The «noise|variance» in the gradient «estimate |»«never goes away|does not vanish», even near the solution.
    |No «line|model» fits «every|each» row «exactly|perfectly», so some batch always «wants a change|disagrees».
    |«Later|Near the end», sampling «noise|error» «dominates|is larger than» the true gradient.
    |«A|Any» «random |»subset of rows «gives|has» a slightly «different|wrong» direction.»""",
    """«With a «constant|fixed» «step|learning rate» it keeps «bouncing|jumping|wandering» around the minimum.
    |The «excess |»loss «levels off|plateaus|flattens out» at «about|around|roughly» 0.02 «for|with» step 0.4.
    |So the iterates «hover|stay|jitter» in a «ball|region|cloud» whose size depends on the «step|learning rate».
    |«That|This» is the noise floor «in|on» the «plot|figure|graph», which full batch does not have.
    |Full batch is «deterministic|exact», so its error «shrinks|falls|keeps falling» «geometrically|every step».
    |It «never settles|cannot settle» because «each|every» update «undoes|spoils» part of the last one.»""",
    """«To «make it |»converge I would «decay|shrink|reduce» the «step size|learning rate» «over time|gradually».
    |«A|One» «fix|remedy|solution» is a schedule «like|such as» $\\eta_t = \\eta_0 / t$.
    |«We could|You can|One could» «increase|grow» the batch size as training «goes on|proceeds».
    |Averaging the «last few |»iterates «would|should» «cancel|smooth out» the noise.
    |«Halve|Lower|Cut» the step «whenever|each time» the loss stops «improving|falling».
    |Let the step «go|tend» to zero, but «slowly enough|not too fast», so that it can still get there.»""",
    """«A smaller «constant|fixed» step only lowers the floor.
    |Step 0.1 is «slower|worse» at first but ends «lower|closer».
    |«This|That» «matches|agrees with» the «table|last column» above.
    |So there is a trade-off between speed and accuracy.
    |In practice «a few digits|this» «would be|is often» «good |»enough.|||»""",
]
MODEL_ANSWER = """In one epoch SGD takes 14 steps to full-batch descent's one, and far from the minimum a batch's
gradient points in nearly the right direction. At the minimum the full gradient is zero but a batch's gradient is not,
because the model does not fit every row exactly. With a constant step the iterate keeps being knocked about. To
converge, let the step shrink gradually towards zero, or let the batches grow."""
SYNONYMS = {
    **{"because": "as", "takes": "performs", "makes": "performs", "steps": "updates", "updates": "steps"},
    **{"minimum": "optimum", "constant": "fixed", "fixed": "unchanging", "keeps": "continues", "but": "yet"},
    **{"about": "near", "would": "could", "noise": "randomness", "only": "merely", "every": "each", "so": "thus"},
    **{"full": "whole", "rows": "samples", "right": "correct", "loss": "error", "one": "a single"},
}
STUB = '''def standardised_descent(X, y, step, rounds):
    """Standardise the columns, run gradient descent from zero, and return the slopes in the original units."""
'''
SCALE = """«    $sd = «X.std(axis=0)|np.std(X, axis=0)|X.std(0)»
    $Z = (X - «X.mean(axis=0)|np.mean(X, axis=0)») / $sd|    $mu = «X.mean(axis=0)|np.mean(X, axis=0)»
    $sd = «X.std(axis=0)|np.std(X, axis=0)»
    $Z = (X - $mu) / $sd»
"""
IDIOMS = [
    SCALE
    + """    $w = np.zeros(«X.shape[1]|$Z.shape[1]»)
    for _ in range(rounds):
        $g = $Z.T @ ($Z @ $w - y) / «len(y)|X.shape[0]»
        «$w = $w - step * $g|$w -= step * $g»
    return $w / $sd""",
    "    n, p = X.shape\n"
    + SCALE
    + """    $w = np.zeros(p)
    for i in range(rounds):
        $r = «y - $Z @ $w|y - np.dot($Z, $w)|y - $Z.dot($w)»
        $w += step * «$Z.T @ $r|np.dot($Z.T, $r)|$Z.T.dot($r)» / n
    return $w / $sd""",
    SCALE
    + """    $w = np.zeros(X.shape[1])
    for _ in range(rounds):
        $w «-=|= $w -» step * gradient($Z, «y|y - y.mean()», $w)
    return $w / $sd""",
]
UNUSUAL = [
    """    corr = np.corrcoef(X, rowvar=False)
    pull = np.array([np.cov(col, y, bias=True)[0, 1] / col.std() for col in X.T])
    $w = 0 * pull
    for _ in range(rounds):
        $w = $w + step * (pull - corr @ $w)
    return $w / X.std(0)""",
    """    spread = np.sqrt(np.var(X, 0))
    u, s, vt = np.linalg.svd((X - X.mean(0)) / spread, full_matrices=False)
    kept = 1 - (1 - step * s ** 2 / len(y)) ** rounds
    return vt.T @ (kept / s * (u.T @ y)) / spread""",
    """    cols = [(c - c.mean()) / c.std() for c in X.T]
    coefs = [0.0] * len(cols)
    done = 0
    while done < rounds:
        left = y - sum(b * c for b, c in zip(coefs, cols))
        coefs = [b + step * (c * left).mean() for b, c in zip(coefs, cols)]
        done += 1
    return np.array(coefs) / X.std(axis=0)""",
    """    from sklearn.preprocessing import StandardScaler
    scaler = StandardScaler().fit(X)
    $Z = scaler.transform(X)
    path = [np.zeros_like(scaler.mean_)]
    while len(path) <= rounds:
        path.append(path[-1] - step * np.mean($Z * ($Z @ path[-1] - y)[:, None], axis=0))
    return path.pop() / scaler.scale_""",
    """    centred = X - np.average(X, axis=0)
    var = np.einsum("ij,ij->j", centred, centred) / y.size
    slopes = np.full(var.shape, 0.0)
    for t in range(1, rounds + 1):
        slopes += step / var * np.einsum("ij,i->j", centred, y - centred @ slopes) / y.size
    return slopes""",
]
DESCENT = Topic(
    prompt="""At step 0.4, SGD leads after one epoch, yet only full-batch descent keeps closing in on the minimum.
Explain both facts, and say how you would make SGD converge.""",
    model_answer=MODEL_ANSWER,
    points=POINTS,
    synonyms=SYNONYMS,
    stub=STUB,
    idioms=IDIOMS,
    unusual=UNUSUAL,
    names={"sd": "sd std sigma s", "mu": "mu mean m", "Z": "Z Xs X_std", "w": "w beta", "g": "grad g", "r": "r resid"},
    is_hasty=True,
)
