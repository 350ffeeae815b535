"""Entry point of `python -m seatmate_tui`."""

from seatmate_tui.cli import main

main()
