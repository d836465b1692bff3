"""Networks in a terminal, as they learn."""
