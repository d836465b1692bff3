"""The engine: scenarios, the event loop and results."""
