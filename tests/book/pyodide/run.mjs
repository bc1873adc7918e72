// Usage: node run.mjs DISTRIBUTION FOLDER. Runs FOLDER/trials.py under Pyodide, with FOLDER as its working folder.
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [distribution, folder] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(join(distribution, "pyodide.mjs")));
const pyodide = await loadPyodide({ packages: ["ipython", "matplotlib", "numpy", "pytest"] });
pyodide.mountNodeFS("/trials", folder);
pyodide.FS.chdir("/trials");
pyodide.runPython("import runpy; runpy.run_path('trials.py', run_name='__main__')");
