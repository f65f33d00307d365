"""The stages of a cull, in order: scan, analyse, judge, write; and undo. cull.py runs them for whole folders."""
