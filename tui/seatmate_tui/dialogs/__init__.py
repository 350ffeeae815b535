"""The modal dialogs that open over a page."""
