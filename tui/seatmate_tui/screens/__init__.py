"""The pages of the app: screens that fill the terminal."""
