"""The lists, panels and bars that the screens are composed of."""
