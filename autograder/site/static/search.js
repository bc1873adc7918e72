// Rank the book's sections against a query, by BM25. SECTIONS comes from search.py, and Stemmer from Sphinx.
(() => {
  // How much a word counts in each field of a section, beside 1 for the prose.
  const FIELD_WEIGHTS = { title: 6, terms: 3, pointers: 1, page: 2, code: 1 };
  const SECONDARY_WEIGHT = 0.5;
  const PHRASE_WEIGHT = 0.5; // Two words side by side count this much again, on top of each alone.
  const SATURATION = 2; // BM25's k1: how long repeating a word goes on helping.
  const LENGTH_PENALTY = 0.5; // BM25's b.
  const SHORTEST_GUESS = 4;
  const MOST_RESULTS = 12;
  const SNIPPET_WORDS = 36;
  const SNIPPET_LEAD = 6;

  const WORD = /[\p{L}\p{N}]+/gu;
  const QUESTION_WORDS = "an can do does from has have how i me my s should so versus vs what when which why you";
  const IGNORED = new Set([...stopwords, ...QUESTION_WORDS.split(" ")]);
  // Queries and sections are respelt alike, so it does no harm that "noise" becomes "noize".
  const AMERICAN = [
    [/([iy])s(e[drs]?|ers|ing|ations?|able)$/, "$1z$2"],
    [/(...)our/, "$1or"],
    [/([bt])re(s?)$/, "$1er$2"],
    [/([bt])r(ed|ing)$/, "$1er$2"],
    [/ell(ed|ing|ers?)$/, "el$1"],
    [/ogue(s?)$/, "og$1"],
    [/^grey/, "gray"],
    [/sked/, "sced"],
  ];

  const stemmer = new Stemmer();
  const stems = new Map();

  function stem(word) {
    if (!stems.has(word)) {
      const respelt = AMERICAN.reduce((text, [british, american]) => text.replace(british, american), word);
      stems.set(word, stemmer.stemWord(respelt));
    }
    return stems.get(word);
  }

  function wordsOf(text) {
    const unaccented = text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
    return (unaccented.match(WORD) ?? []).filter((word) => !IGNORED.has(word)).map(stem);
  }

  // Each pair of neighbours is joined into one term, so "trade-off" also meets "tradeoff".
  const pairsOf = (words) => words.slice(1).map((word, i) => words[i] + word);

  // For each term, the sections that hold it, and how heavily.
  function buildIndex() {
    const index = new Map();
    const prose = SECTIONS.map((section) => wordsOf(section.text));
    const meanLength = prose.reduce((total, words) => total + words.length, 0) / prose.length;

    function add(words, section, weight) {
      for (const term of [...words, ...pairsOf(words)]) {
        if (!index.has(term)) index.set(term, new Map());
        const holders = index.get(term);
        holders.set(section, (holders.get(section) ?? 0) + weight);
      }
    }

    SECTIONS.forEach((section, i) => {
      add(prose[i], section, 1 / (1 - LENGTH_PENALTY + (LENGTH_PENALTY * prose[i].length) / meanLength));
      for (const [field, weight] of Object.entries(FIELD_WEIGHTS)) add(wordsOf(section[field]), section, weight);
    });
    return index;
  }

  const index = buildIndex();
  const vocabulary = [...new Set(stems.values())].sort((a, b) => index.get(b).size - index.get(a).size);

  // A word that the book lacks may be unfinished or misspelt. The commonest word that begins alike stands in for it.
  function nearest(word) {
    if (index.has(word)) return word;
    const shortest = Math.max(SHORTEST_GUESS, Math.ceil(word.length / 2));
    for (let length = word.length; length >= shortest; length--) {
      const found = vocabulary.find((known) => known.startsWith(word.slice(0, length)));
      if (found) return found;
    }
    return word;
  }

  function rank(words) {
    const scores = new Map();

    function credit(term, weight) {
      const holders = index.get(term) ?? new Map();
      const rarity = Math.log(1 + (SECTIONS.length - holders.size + 0.5) / (holders.size + 0.5));
      for (const [section, count] of holders) {
        const score = (weight * rarity * count) / (count + SATURATION);
        scores.set(section, (scores.get(section) ?? 0) + score * (section.is_secondary ? SECONDARY_WEIGHT : 1));
      }
    }

    for (const word of new Set(words)) credit(word, 1);
    for (const pair of new Set(pairsOf(words))) credit(pair, PHRASE_WEIGHT);
    return [...scores.keys()].sort((a, b) => scores.get(b) - scores.get(a));
  }

  function element(tag, ...children) {
    const made = document.createElement(tag);
    made.append(...children);
    return made;
  }

  // The stretch of a section's prose that holds the most different words of the query, with those marked.
  function snippet(text, words) {
    const pieces = text.split(" ");
    const hits = pieces.map((piece) => wordsOf(piece).filter((word) => words.includes(word)));
    const variety = (start) => new Set(hits.slice(start, start + SNIPPET_WORDS).flat()).size;
    const starts = hits.flatMap((hit, i) => (hit.length ? [Math.max(0, i - SNIPPET_LEAD)] : []));
    const start = starts.reduce((best, other) => (variety(other) > variety(best) ? other : best), starts[0] ?? 0);
    const shown = pieces
      .slice(start, start + SNIPPET_WORDS)
      .flatMap((piece, i) => [hits[start + i].length ? element("mark", piece) : piece, " "]);
    return element("p", start ? "… " : "", ...shown, start + SNIPPET_WORDS < pieces.length ? "…" : "");
  }

  function result(section, words) {
    const link = element("a", section.title);
    link.href = section.url;
    const page = section.page === section.title ? "" : element("small", section.page);
    return element("li", link, " ", page, snippet(section.text, words));
  }

  function show(query) {
    const words = wordsOf(query).map(nearest);
    const found = rank(words).slice(0, MOST_RESULTS);
    document.querySelector("#found-sections").replaceChildren(...found.map((section) => result(section, words)));
    const status = found.length ? "Sections, with the best match first." : "No section has any of those words.";
    document.querySelector("#search-status").textContent = query.trim() ? status : "";
  }

  const input = document.querySelector("#section-search input");
  input.addEventListener("input", () => {
    history.replaceState(null, "", `?q=${encodeURIComponent(input.value)}`); // So that Back returns to these results.
    show(input.value);
  });
  input.value = new URLSearchParams(location.search).get("q") ?? "";
  show(input.value);
})();
