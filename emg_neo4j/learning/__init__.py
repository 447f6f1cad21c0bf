"""Deriving corrections, workflows, lessons and strategies from the stored runs.

Learning is a chain of stages. Each works through its own queue in the store, and queues work for later stages
in the transaction that makes it necessary. So it touches only what changed, and goes on from wherever it stopped.
"""
