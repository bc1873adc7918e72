title: Three Lenses
author: the Three Lenses contributors
only_build_toc_files: true
exclude_patterns: [".*", autograded, autograder, benchmarks, docs, exercises, feedback, reports, solutions, submitted, tests]

execute:
  execute_notebooks: "off"  # book/bookbuild runs the chapters itself, in parallel, as it reads them

parse:
  myst_enable_extensions: [colon_fence, dollarmath]

latex:
  use_jupyterbook_latex: false

sphinx:
  recursive_update: true
  extra_extensions: [sphinx-mathjax-offline]
  local_extensions:
    bookbuild: book
  config:
    language: en_GB
    nb_custom_formats:
      .md: [bookbuild.execution.read, {}]
    nb_merge_streams: true
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    html_static_path: [book/_static]
    html_css_files: [book.css]
    html_copy_source: false
    html_show_copyright: false
    html_theme_options:
      navbar_persistent: []  # Without this the search box appears twice and the phone menu does not open
      use_download_button: false
      use_fullscreen_button: false
