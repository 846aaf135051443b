"""Marks what students have handed in: `make mark` and `make autograder`. See docs/teaching.md."""
