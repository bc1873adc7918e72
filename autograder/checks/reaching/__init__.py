"""How a check reaches the variables, functions and objects of a notebook that runs somewhere else."""
