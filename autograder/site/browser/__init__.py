"""Chapters and handouts that run in the reader's browser, on JupyterLite and Pyodide."""
