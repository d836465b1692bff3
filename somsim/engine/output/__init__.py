"""The output folder: its files, its journal, and what makes it safe to resume."""
