"""The arithmetic of fitting a sparse logistic regression, for fit_cues.py."""

from __future__ import annotations

import copy
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

RATE = 0.3

Matrix = NDArray[np.float64]  # with a column for each category


class Links:
    """A sparse table of ones, such as which cues (right) each sentence (left) has."""

    def __init__(self, rights_of_each_left: Sequence[Sequence[int]], rights: int) -> None:
        self.shape = (len(rights_of_each_left), rights)
        pairs = [(at, right) for at, own in enumerate(rights_of_each_left) for right in own]
        self.left, self.right = np.array(pairs).T

    def thinned(self, keep: NDArray[np.bool_]) -> Links:
        links = copy.copy(self)
        links.left, links.right = self.left[keep], self.right[keep]
        return links

    def sum_right(self, values: Matrix) -> Matrix:
        """For each left, add up the values of its rights."""
        sums = [np.bincount(self.left, column[self.right], self.shape[0]) for column in values.T]
        return np.array(sums, float).T

    def sum_left(self, values: Matrix) -> Matrix:
        """For each right, add up the values of its lefts."""
        sums = [np.bincount(self.right, column[self.left], self.shape[1]) for column in values.T]
        return np.array(sums, float).T


class Learnt:
    """Weights that start at 0 and are pulled back there, each with AdaGrad's shrinking step."""

    def __init__(self, shape: tuple[int, ...], pull: float) -> None:
        self.weights, self.squares, self.pull = np.zeros(shape), np.ones(shape), pull

    def step(self, gradient: Matrix) -> None:
        gradient = gradient + self.pull * self.weights
        self.squares += gradient**2
        self.weights -= RATE * gradient / np.sqrt(self.squares)


def loss_gradient(scores: Matrix, fairness: Matrix) -> Matrix:
    """Differentiate the log loss by each row's scores, where any fair answer counts as right."""
    odds = np.exp(scores)
    fair = odds * fairness
    gradient: Matrix = odds / odds.sum(1, keepdims=True) - fair / fair.sum(1, keepdims=True)
    return gradient
