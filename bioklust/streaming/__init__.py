"""Queries that are too many to hold: `split` them into blocks, `call` each block, and `join` the calls.

The steps share nothing but the files on a shelf. `entry` takes them in turn; a server gives the blocks to its workers.
"""
