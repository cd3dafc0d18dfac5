"""Working through an experiment's cells: in a thread, in processes or on Dask."""
