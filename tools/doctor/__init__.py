"""`make doctor`: finds the first broken link between a timer and its handler, in any kernel."""
