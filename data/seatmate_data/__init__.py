"""The starter data, as a zip in MovieLens's CSV layout. TERMS.md has its license terms."""
