"""The parts of `everything.py`. A cell is one case on one model, through one interface, at one size."""
