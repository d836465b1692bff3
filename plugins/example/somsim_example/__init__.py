"""A somsim plugin. pyproject.toml registers each of its modules."""
