"""View models for the front ends: ids in, frozen dataclasses out."""
