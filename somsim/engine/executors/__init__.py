"""Where runs are carried out: on threads, in helper processes, or on a Dask cluster."""
