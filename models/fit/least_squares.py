"""Linear least squares with normal priors, where most parameters concern one group of rows alone.

Each group's own parameters are eliminated first (a Schur complement), so the cost grows in step with the groups.
"""

from typing import NamedTuple

import numpy as np

from pillars.models.equation.cases import Array, Indices


class _Group(NamedTuple):
    rows: Indices
    own: Indices  # the parameters that no other group touches
    shared: Indices  # positions among the shared parameters
    columns: Indices  # its own parameters, then its shared ones
    shared_cells: Indices  # where its part goes in the shared parameters' matrix
    entries: Indices  # which of the matrix's entries lie in these rows
    cells: Indices  # where they go in the group's dense block, own columns first


class GroupedSystem:
    """The pattern of a sparse matrix, analysed once for any number of solutions."""

    def __init__(self, rows: Indices, columns: Indices, group_of_row: Indices) -> None:
        self._columns, size = columns, columns.max() + 1
        by_group = np.argsort(group_of_row[rows], kind="stable")
        members = np.split(by_group, np.flatnonzero(np.diff(group_of_row[rows][by_group])) + 1)
        touched = np.concatenate([np.unique(columns[entries]) for entries in members])
        is_shared = np.bincount(touched, minlength=size) > 1
        self._shared = np.flatnonzero(is_shared)
        self._groups = []
        for entries in members:
            its_rows, row_at = np.unique(rows[entries], return_inverse=True)
            own_first = columns[entries] + size * is_shared[columns[entries]]
            its_columns, column_at = np.unique(own_first, return_inverse=True)
            own, shared = np.split(its_columns, [np.searchsorted(its_columns, size)])
            shared = np.searchsorted(self._shared, shared - size)
            shared_cells = (shared[:, None] * len(self._shared) + shared).ravel()
            cells = row_at * len(its_columns) + column_at
            self._groups.append(_Group(its_rows, own, shared, its_columns % size, shared_cells, entries, cells))

    def solve(self, entries: Array, targets: Array, centres: Array, spread: Array) -> Array:
        """For each column of `targets` and `centres`, the x that minimises |Ax - target|² + |(x - centre)/spread|²."""
        # In units of the spread and measured from the centre, every prior is a standard normal.
        scaled, from_zero = entries * spread[self._columns], centres / spread[:, None]
        curvature, pulls = np.eye(len(self._shared)), np.zeros((len(self._shared), targets.shape[1]))
        eliminated = []
        for group in self._groups:
            block = np.zeros((len(group.rows), len(group.columns)))
            block.ravel()[group.cells] = scaled[group.entries]
            own, shared = block[:, : len(group.own)], block[:, len(group.own) :]
            left = targets[group.rows] - block @ from_zero[group.columns]
            # To the shared parameters, a group's own are so much more scatter among its rows.
            weighted = np.linalg.solve(own @ own.T + np.eye(len(own)), np.hstack([shared, left]))
            added = shared.T @ weighted
            curvature.ravel()[group.shared_cells] += added[:, : len(group.shared)].ravel()
            pulls[group.shared] += added[:, len(group.shared) :]
            eliminated.append((own, weighted))
        moves = np.zeros_like(centres)
        moves[self._shared] = of_shared = np.linalg.solve(curvature, pulls)
        for group, (own, weighted) in zip(self._groups, eliminated, strict=True):
            coupling, alone = weighted[:, : len(group.shared)], weighted[:, len(group.shared) :]
            moves[group.own] = own.T @ (alone - coupling @ of_shared[group.shared])
        solution: Array = centres + moves * spread[:, None]
        return solution
