"""File and network access: paths, atomic writes, configuration, archives, tables and HTTP."""
