"""Adjustments between a method's scores and the final list, which `Ranker` applies in order."""
