"""The course's website. `build` runs Jupyter Book, which loads `extension`, and that is the place to start reading."""
