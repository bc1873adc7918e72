"""A generated class that explains house prices and writes cross-validation. The thresholds were chosen on it."""

from similarity.classes import Topic

POINTS = [
    """«The area slope «means|says|tells us|shows» that|The «coefficient|slope» «of|on|for» area is «1,737|about 1737»,
    «so|meaning that|which means» |According to the «fit|model»,|From the output,» «each «extra|additional» square metre
    «adds|is worth|is associated with» «about|roughly|around|» 1,737 dollars «to the predicted price|in price|»|the
    «predicted |»price «goes up|increases|rises» by «about|roughly|» 1,737 dollars «per|for every|for each extra» square
    metre|a house «that is|which is|» one square metre «larger|bigger» «sells for|costs|is predicted to cost» 1,737
    dollars more» «holding bedrooms «fixed|constant»|«if|when|as long as» the number of bedrooms «stays the same|is
    fixed|does not change»|for the same number of bedrooms|all else being equal|».""",
    """«The bedroom slope «means|says|tells us» that|«Similarly|Likewise|On the other hand|In contrast»,|For
    bedrooms,|» «one more bedroom «lowers|reduces|decreases» the «predicted |»price by «about|roughly|» 26,035
    dollars|«each|an» «extra|additional» bedroom «is associated with|goes with|gives» a «drop|decrease|fall» of 26,035
    dollars|the price «falls|drops|goes down» by «26,035|about 26,000» dollars per bedroom» «holding area
    «fixed|constant»|«if|when» the area «stays the same|is fixed|is unchanged»|for houses of the same «size|area»|».""",
    """«Alone|On its own|By itself|In the simple regression|Without area», «the bedroom slope is positive|bedrooms
    «has|have|gets» a positive «slope|coefficient»|the slope is 68,430» «because|since|as» «houses with more bedrooms
    «are|tend to be|are usually» «larger|bigger»|bedrooms «and area are|is» «strongly |positively |»correlated|an extra
    bedroom «comes with|usually brings» «about |»54.4 square metres «more area|of area|more»|it «picks up|absorbs|stands
    in for» the effect of «area|size»»«, and «larger|bigger» houses «cost more|are more expensive|sell for more»|».""",
    """«Once|When|After» «area is «included|added|controlled for|in the model»|we «control for|add|include|fix» area»,
    «more bedrooms «just |only |»means smaller rooms|we «are comparing|compare» houses of «the same|equal» size|the
    same space is «split|divided|cut» into more rooms|that «effect|part» is «removed|taken out|accounted for»»«, so the
    «sign flips|slope turns negative|coefficient is negative»|, which buyers «dislike|value less|do not want»|, so both
    «are right|slopes are correct»|».""",
    """«No, «the fit|the model|it» does not show that|The homeowner is «wrong|mistaken|not right»|«We|You» cannot
    «conclude|say» «this|that»|Not «necessarily|really»»«, because|, since|:» ««correlation|association» «is not|does
    not imply» causation|the data «are|is» «only |»observational|the «model|fit|regression» «only |»compares different
    houses|no house was «observed|measured|sold» before and after «a renovation|the change|building work»»«, and
    «other things|other factors|confounders» «such as|like» «location|neighbourhood|age|quality» «may|could|might»
    «differ|matter|explain it»|, so «knocking down|removing» a wall «may not|might not|will not» «add value|raise the
    price|change anything»|».""",
    """The intercept «is|describes|gives|represents» the «predicted |»price of a house with «zero area and zero
    bedrooms|no area and no bedrooms|0 square metres and 0 bedrooms»«, which «is far outside the «data|range of the
    data»|is an extrapolation|does not exist|makes no sense»|. «There are no such houses|Nothing like that is|No empty
    plots are» in the «data|data set|sample»»«, so «it|the number» «is not meaningful|should not be quoted|cannot be
    trusted|only positions the plane»|».""",
]
MODEL_ANSWER = """Of two houses with the same number of bedrooms, the one that is a square metre larger is predicted to
sell for about 1,737 dollars more. Of two with the same area, the one with one more bedroom sells for about 26,035
dollars less. The two bedroom slopes make different comparisons: alone, the slope compares houses as they come, and an
extra bedroom comes with about 54.4 square metres. The fit compares different houses that were sold, and none was
observed before and after building work. The intercept is a prediction far from every house in the data."""
SYNONYMS = {
    **{"means": "implies", "extra": "further", "additional": "extra", "about": "approximately", "price": "value"},
    **{"house": "home", "houses": "homes", "because": "since", "larger": "bigger", "bigger": "larger", "so": "hence"},
    **{"slope": "coefficient", "model": "regression", "same": "identical", "each": "every", "compares": "contrasts"},
    **{"predicted": "estimated", "fit": "model", "data": "sample", "different": "distinct", "when": "whenever"},
}
STUB = '''def cv_error(X, y, k):
    """Return the mean squared error of least squares, by cross-validation with k folds of consecutive rows."""
'''
FIT = """«np.linalg.lstsq(X[$train], y[$train], rcond=None)[0]|np.linalg.solve(X[$train].T @ X[$train], \
X[$train].T @ y[$train])|np.linalg.pinv(X[$train]) @ y[$train]»"""
ERROR = """«$errors.append(np.mean((y[$test] - X[$test] @ $w) ** 2))|$pred = X[$test] @ $w
        $errors.append(«np.mean((y[$test] - $pred) ** 2)|(($pred - y[$test]) ** 2).mean()»)»"""
END = f"""
        $w = {FIT}
        {ERROR}
    return «np.mean($errors)|sum($errors) / k|float(np.mean($errors))»"""
IDIOMS = [
    """    $errors = []
    for $test in np.array_split(np.arange(«len(y)|X.shape[0]»), k):
        $train = np.setdiff1d(np.arange(len(y)), $test)"""
    + END,
    """    $folds = np.array_split(np.arange(len(y)), k)
    $errors = []
    for $i in range(k):
        $test = $folds[$i]
        $train = np.concatenate(«$folds[:$i] + $folds[$i + 1:]|[$folds[j] for j in range(k) if j != $i]»)"""
    + END,
    """    from sklearn.model_selection import KFold
    $errors = []
    for $train, $test in KFold(«n_splits=k|k»).split(X):"""
    + END,
    """    $n = «len(y)|X.shape[0]»
    $errors = []
    for $i in range(k):
        $test = np.zeros($n, dtype=bool)
        $test[$i * $n // k:($i + 1) * $n // k] = True
        $train = ~$test"""
    + END,
    """    from sklearn.linear_model import LinearRegression
    from sklearn.model_selection import cross_val_score
    return -cross_val_score(LinearRegression(fit_intercept=False), X, y, cv=k,
                            scoring="neg_mean_squared_error").mean()""",
]
UNUSUAL = [
    """    gram, moment = X.T @ X, X.T @ y
    total = 0.0
    for part, target in zip(np.array_split(X, k), np.array_split(y, k)):
        $w = np.linalg.solve(gram - part.T @ part, moment - part.T @ target)
        miss = target - part.dot($w)
        total += miss.dot(miss) / miss.size
    return total / k""",
    """    rows = list(zip(X.tolist(), y.tolist()))
    size = len(rows) // k
    $errors = []
    while len($errors) < k:
        held, rows = rows[:size], rows[size:]
        $w = np.linalg.lstsq([r[0] for r in rows], [r[1] for r in rows], rcond=None)[0]
        $errors += [sum((b - np.dot(a, $w)) ** 2 for a, b in held) / size]
        rows.extend(held)
    return sum($errors) / len($errors)""",
    """    hat = X @ np.linalg.pinv(X)
    resid = y - hat @ y
    out = np.empty(k)
    for $i, block in enumerate(np.array_split(np.arange(y.size), k)):
        inner = np.eye(block.size) - hat[np.ix_(block, block)]
        out[$i] = np.square(np.linalg.solve(inner, resid[block])).mean()
    return out.mean()""",
    """    label = np.arange(len(y)) * k // len(y)
    def score(fold):
        q, r = np.linalg.qr(X[label != fold])
        $w = np.linalg.inv(r).dot(q.T).dot(y[label != fold])
        gap = X[label == fold].dot($w) - y[label == fold]
        return np.linalg.norm(gap) ** 2 / len(gap)
    return np.average(list(map(score, range(k))))""",
    """    edges = np.linspace(0, len(y), k + 1).astype(int)
    table = {}
    for low, high in zip(edges[:-1], edges[1:]):
        A = np.vstack((X[:low], X[high:]))
        b = np.hstack((y[:low], y[high:]))
        $w, *_ = np.linalg.lstsq(A, b, rcond=None)
        table[low] = np.power(X[low:high] @ $w - y[low:high], 2).mean()
    return sum(table.values()) / len(table)""",
    """    step = len(y) // k
    running = 0
    for $i in range(k):
        Xr, yr = np.roll(X, -$i * step, axis=0), np.roll(y, -$i * step)
        $w = np.linalg.inv(Xr[step:].T @ Xr[step:]) @ Xr[step:].T @ yr[step:]
        for row in range(step):
            running = running + (yr[row] - Xr[row] @ $w) ** 2
    return running / (step * k)""",
]
HOUSES = Topic(
    prompt="""Say what the area slope and the bedroom slope each mean, with units. The bedroom slope is positive alone
and negative beside area: explain how both are right. A homeowner concludes that knocking two bedrooms into one gains
about 26,000 dollars. Does the fit show that? What does the intercept describe?""",
    model_answer=MODEL_ANSWER,
    points=POINTS,
    synonyms=SYNONYMS,
    stub=STUB,
    idioms=IDIOMS,
    unusual=UNUSUAL,
    names={
        "errors": "errors mses scores errs losses",
        "train": "train train_idx tr rest",
        "test": "test test_idx val te fold",
        "w": "w beta coef theta",
        "pred": "pred y_hat predictions",
    },
)
