"""Rows on the workers of a Dask cluster. Importing these modules needs no Dask."""
