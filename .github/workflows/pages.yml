name: Publish the book

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages

jobs:
  build:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pages: read
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - name: Install Three Lenses
        # A course has a wheel from `lenses init` or `lenses book --workflow`. A clone of the project has the source.
        run: |
          if [ -d .github/lenses ]; then
            cd .github/lenses
            pip install --constraint requirements.txt "$(ls ./*.whl)[book]"
          else
            pip install --constraint requirements.txt ".[book]"
          fi
      - id: pages
        uses: actions/configure-pages@v6
      - run: lenses book
        env:
          LENSES_BOOK_URL: ${{ steps.pages.outputs.base_url }}
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
