"""One painter for each medium. Each turns panels into something to look at."""
