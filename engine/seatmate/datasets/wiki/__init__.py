"""Movie metadata from Wikidata and synopses from Wikipedia: download, storage and joining."""
