"""Synchronization with Letterboxd: its RSS feed in, and files for its importer out."""
