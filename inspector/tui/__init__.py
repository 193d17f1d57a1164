"""The screens. They draw the verdicts that they are handed, and compute no value."""
