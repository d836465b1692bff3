"""The travelling salesman: a ring of units passes by every city, and so puts them in order."""
