format: jb-book
root: book/index
parts:
  - caption: One problem, three lenses
    numbered: 1
    chapters:
      - file: book/model
      - file: book/simple-regression
      - file: book/optimisation
      - file: book/geometry
      - file: book/statistics
      - file: book/collinearity
  - caption: Building and solving
    numbered: 1
    chapters:
      - file: book/bases
      - file: book/validation
      - file: book/dummy-trap
      - file: book/solving
  - caption: Reading, checking, mending
    numbered: 1
    chapters:
      - file: book/coefficients
      - file: book/interactions-logs
      - file: book/testing
      - file: book/diagnostics
      - file: book/remedies
      - file: book/bootstrap
  - caption: Choosing and reporting
    numbered: 1
    chapters:
      - file: book/regularisation
      - file: book/selection
      - file: book/practice
      - file: book/study
  - caption: Reference
    chapters:
      - file: book/symptoms
      - file: book/notation
      - file: book/glossary
      - file: book/prerequisites
      - file: book/plans
      - file: book/references
