"""The active user, and the models that are updated incrementally after each of their ratings."""
