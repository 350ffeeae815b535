"""The immutable data of a built dataset. Nothing in this package trains a model or writes files."""
