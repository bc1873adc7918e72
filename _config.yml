title: Three Lenses
author: the Three Lenses contributors
exclude_patterns: [".*", autograded, feedback, reports, solutions, submitted]

execute:
  execute_notebooks: "off"  # the extension below runs the chapters itself, in parallel

parse:
  myst_enable_extensions: [colon_fence, dollarmath]

latex:
  use_jupyterbook_latex: false

sphinx:
  recursive_update: true
  config:
    # Jupyter Book's own list, less what this site does not use. Its sphinx_thebe throws an error on every page.
    extensions:
      - myst_nb
      - jupyter_book
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_design
      - sphinx_external_toc
      - sphinx-mathjax-offline
      - autograder.site.extension
    include_patterns: ["book/*.md", "book/assignments/*.ipynb"]  # Nothing else in the course can become a page
    suppress_warnings: [myst.domains, myst.header]  # A handout may skip a level of heading
    # lenses_pyodide: ../pyodide  # To serve Python from the site itself: a folder with Pyodide's distribution
    language: en_GB
    nb_merge_streams: true
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    html_context: {default_mode: auto}
    html_static_path: [book/_static]
    html_css_files: [book.css]
    html_favicon: book/_static/lenses.svg
    html_copy_source: false
    html_show_copyright: false
    html_use_index: false
    html_theme_options:
      navbar_persistent: []  # Without this the search box appears twice and the phone menu does not open
      use_download_button: false
      use_fullscreen_button: false
